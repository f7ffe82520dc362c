about: fsgnn on texas's published splits
params:
  ensemble: {members: [model]}
  data:
    name: texas
  model:
    name: fsgnn
    dropout: 0.7
    features: row_sum
    fsgnn:
      last_decay: 0.0
  train:
    weight_decay: 0.001
    max_epochs: 1500
    patience: 100
    monitor: loss
  preprocess:
    symmetric: false
    reverse: true
reference:
  model.accuracy: 0.873
source: sunilkmaurya/FSGNN
target: 0.85

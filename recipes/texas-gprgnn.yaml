about: gprgnn on texas's published splits
params:
  ensemble: {members: [model]}
  data:
    name: texas
  model:
    name: gprgnn
    features: row_sum
    input_dropout: 0.5
    gprgnn:
      alpha: 1.0
  train:
    lr: 0.05
    max_epochs: 1000
    patience: 200
    monitor: loss
reference:
  model.accuracy: 0.784 to 0.865
source: later papers, by who tuned it
target: 0.79

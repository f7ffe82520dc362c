about: sage on cora's published split
params:
  ensemble: {members: [model]}
  data:
    name: cora
  model:
    name: sage
    features: row_sum
    input_dropout: 0.5
  train:
    max_epochs: 200
    patience: 200
    monitor: loss
reference:
  model.accuracy: none
source: none that we have checked
target: 0.79

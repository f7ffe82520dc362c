about: gat on cora's published split
params:
  ensemble: {members: [model]}
  data:
    name: cora
  model:
    name: gat
    dropout: 0.6
    input_dropout: 0.6
    features: row_sum
    gat:
      attention_dropout: 0.6
  train:
    lr: 0.005
    max_epochs: 1000
    patience: 100
    monitor: loss
reference:
  model.accuracy: 0.829
source: CogDL's rerun
target: 0.82

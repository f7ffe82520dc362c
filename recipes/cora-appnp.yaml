about: appnp on cora's published split
params:
  ensemble: {members: [model]}
  data:
    name: cora
  model:
    name: appnp
    features: row_sum
    input_dropout: 0.5
    appnp:
      edge_dropout: 0.5
  train:
    weight_decay: 0.005
    max_epochs: 1000
    patience: 100
reference:
  model.accuracy: 0.837
source: DGL's rerun
target: 0.83

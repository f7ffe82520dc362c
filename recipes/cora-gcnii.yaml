about: gcnii on cora's published split
params:
  ensemble: {members: [model]}
  data:
    name: cora
  model:
    name: gcnii
    layers: 64
    dropout: 0.6
    input_dropout: 0.6
    features: row_sum
    gcnii:
      alpha: 0.1
      strength: 0.5
      layer_decay: 0.01
  train:
    weight_decay: 0.0005
    max_epochs: 1500
    patience: 100
    monitor: loss
  runs:
    count: 3
reference:
  model.accuracy: 0.855
source: chennnM/GCNII
target: 0.848

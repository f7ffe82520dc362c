about: gcn on citeseer's published split
params:
  ensemble: {members: [model]}
  data:
    name: citeseer
  model:
    name: gcn
    hidden: 16
    features: row_sum
    input_dropout: 0.5
    gcn:
      bias: false
      decay: first
  train:
    max_epochs: 200
    patience: 200
    monitor: loss
reference:
  model.accuracy: 0.703
source: Kipf and Welling 2017
target: 0.698

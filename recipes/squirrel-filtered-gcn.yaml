about: a gcn with batch norm on squirrel-filtered's published splits
params:
  ensemble: {members: [model]}
  data:
    name: squirrel-filtered
  model:
    name: gcn
    layers: 4
    dropout: 0.7
    gcn:
      norm: batch
      linear_head: true
  train:
    max_epochs: 300
    patience: 300
reference:
  model.accuracy: 0.45
source: Luo et al. 2024
target: 0.43

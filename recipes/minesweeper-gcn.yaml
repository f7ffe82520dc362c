about: a residual gcn on minesweeper's published splits
params:
  ensemble: {members: [model]}
  data:
    name: minesweeper
  model:
    name: gcn
    layers: 12
    dropout: 0.2
    gcn:
      skip: true
      norm: batch
      linear_head: true
  train:
    weight_decay: 0.0
    max_epochs: 2000
    patience: 2000
  runs:
    count: 3
reference:
  model.roc_auc: 0.979
source: Luo et al. 2024
target: 0.97

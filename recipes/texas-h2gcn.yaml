about: h2gcn on texas's published splits
params:
  ensemble: {members: [model]}
  data:
    name: texas
  model:
    name: h2gcn
  train:
    weight_decay: 0.001
    max_epochs: 500
    patience: 100
reference:
  model.accuracy: 0.849
source: Luan et al. 2022
target: 0.82

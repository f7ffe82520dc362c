about: h2gcn on wisconsin's published splits
params:
  ensemble: {members: [model]}
  data:
    name: wisconsin
  model:
    name: h2gcn
    layers: 1
  train:
    weight_decay: 0.001
    max_epochs: 500
    patience: 100
reference:
  model.accuracy: 0.877
source: Luan et al. 2022
target: 0.85

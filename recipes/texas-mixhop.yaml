about: mixhop on texas's published splits
params:
  ensemble: {members: [model]}
  data:
    name: texas
  model:
    name: mixhop
    hidden: 32
  train:
    weight_decay: 0.001
    patience: 100
reference:
  model.accuracy: 0.778
source: Luan et al. 2022
target: 0.75

about: linkx on actor's published splits
params:
  ensemble: {members: [model]}
  data:
    name: actor
  model:
    name: linkx
    layers: 1
  train:
    weight_decay: 0.03
  preprocess:
    symmetric: false
reference:
  model.accuracy: 0.361
source: Luan et al. 2022
target: 0.345

about: gcnii on wisconsin's published splits
params:
  ensemble: {members: [model]}
  data:
    name: wisconsin
  model:
    name: gcnii
    layers: 16
    gcnii:
      alpha: 0.8
      strength: 1.0
      layer_decay: 0.0005
  train:
    weight_decay: 0.005
    patience: 100
  preprocess:
    symmetric: false
reference:
  model.accuracy: 0.816
source: chennnM/GCNII
target: 0.79

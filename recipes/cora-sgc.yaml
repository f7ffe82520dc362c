about: sgc on cora's published split
params:
  ensemble: {members: [model]}
  data:
    name: cora
  model:
    name: sgc
    features: row_sum
  train:
    lr: 0.2
    weight_decay: 1.3e-05
    max_epochs: 100
  split:
    val: 0
reference:
  model.accuracy: 0.81
source: Tiiiger/SGC
target: 0.805

about: a three-layer GCN on Zachary's karate club, 23 training and 11 test nodes
params:
  ensemble: {members: [model]}
  data: {name: karate}
  split: {val: 0}
  model: {layers: 3, hidden: 16, input_dropout: 0.5}
  train: {max_epochs: 300, trace: true}
reference:
  model.accuracy: 0.909
  boundary_node.id: 8
source: the original single run, which got ten of the eleven test nodes right

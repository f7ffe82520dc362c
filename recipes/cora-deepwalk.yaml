about: DeepWalk with logistic regression on cora's published split
params:
  ensemble: {members: [model]}
  data:
    name: cora
  baselines:
    random_walk:
      enabled: true
reference:
  baselines.random_walk.accuracy: 0.672
source: Kipf and Welling 2017
target: 0.67

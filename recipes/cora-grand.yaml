about: grand on cora's published split
params:
  ensemble: {members: [model]}
  data:
    name: cora
  model:
    name: grand
    hidden: 32
    dropout: 0.5
    input_dropout: 0.5
    features: row_sum
    grand:
      hops: 8
      views: 4
      consistency: 1.0
      temperature: 0.5
  train:
    max_epochs: 5000
    patience: 200
    monitor: loss
reference:
  model.accuracy: 0.854
source: THUDM/GRAND
target: 0.848

about: grand on citeseer's published split
params:
  ensemble: {members: [model]}
  data:
    name: citeseer
  model:
    name: grand
    hidden: 32
    dropout: 0.2
    input_dropout: 0.0
    features: row_sum
    grand:
      hops: 2
      views: 2
      consistency: 0.7
      temperature: 0.3
  train:
    max_epochs: 5000
    patience: 200
    monitor: loss
reference:
  model.accuracy: 0.754
source: THUDM/GRAND
target: 0.745

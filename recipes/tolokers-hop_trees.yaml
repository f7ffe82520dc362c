about: boosted trees on neighbourhood means, on the published splits of tolokers
params:
  ensemble: {members: [model]}
  data:
    name: tolokers
  model:
    name: hop_trees
reference:
  model.roc_auc: none
source: none that we have checked
target: 0.845

about: each model's accuracy on a block model, as homophily rises from 0 to 1
params:
  ensemble: {members: [model]}
  data: {name: synthetic}
  runs: {count: 5}
  compare: {models: [gcn, sage, gprgnn, h2gcn, mlp, label_propagation], trials: 4}
sweep:
  key: data.synthetic.homophily
  values: [0, 0.1, 0.25, 0.4, 0.55, 0.7, 0.85, 1]

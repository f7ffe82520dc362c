about: width, depth and dropout of the GCN on Cora, ten seeds each
params:
  ensemble: {members: [model]}
  data: {name: cora}
  ablate:
    grid:
      model: {hidden: [64, 16, 128], layers: [2, 3], dropout: [0.5, 0]}

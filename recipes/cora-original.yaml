about: PyG's own two-layer GCN on Cora's public split, one run
params:
  ensemble: {members: [model]}
  data: {name: cora}
  model: {name: "pyg:GCN"}
  runs: {count: 1, seed: 42}
reference:
  model.accuracy: 0.809
  model.macro_f1: 0.798
  baselines.logreg.accuracy: 0.576
source: torch_geometric.nn.models.GCN after torch.manual_seed(42), with torch 2.13 and PyG 2.8 on a CPU

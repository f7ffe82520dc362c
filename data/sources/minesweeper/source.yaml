format: 1
kind: pyg
credit: Platonov et al. 2023
metric: roc_auc
dataset: HeterophilousGraphDataset
arguments:
  name: minesweeper
classes:
- safe
- mine
files:
- path: pyg/HeterophilousGraphDataset/minesweeper/raw/minesweeper.npz
  url: https://raw.githubusercontent.com/yandex-research/heterophilous-graphs/a431395582e929d88271309716bea4fe24ce6318/data/minesweeper.npz
  sha256: e664c8dacf1e8ac466c2c09ed4b237bd2c5541f47a6eae9c6092cb87f16412b3

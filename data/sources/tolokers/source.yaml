format: 1
kind: pyg
credit: Likhobaba et al. 2023, Platonov et al. 2023
metric: roc_auc
dataset: HeterophilousGraphDataset
arguments:
  name: tolokers
classes:
- not banned
- banned
files:
- path: pyg/HeterophilousGraphDataset/tolokers/raw/tolokers.npz
  url: https://raw.githubusercontent.com/yandex-research/heterophilous-graphs/a431395582e929d88271309716bea4fe24ce6318/data/tolokers.npz
  sha256: dacf3ac94cec53d03cd2adb5255c08b33dee1656c33ca8164a464bd9450a1667

format: 1
kind: npz
credit: Platonov et al. 2023
file:
  path: npz/squirrel_filtered.npz
  url: https://raw.githubusercontent.com/yandex-research/heterophilous-graphs/a431395582e929d88271309716bea4fe24ce6318/data/squirrel_filtered.npz
  sha256: f06370ffb3116c5de8b7a600005400b2293c025e0ce2f6916d8201a825505ac7

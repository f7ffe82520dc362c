format: 1
kind: pyg
credit: Shchur et al. 2018
dataset: Coauthor
arguments:
  name: CS

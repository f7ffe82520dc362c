format: 1
kind: pyg
credit: Shchur et al. 2018
dataset: Amazon
arguments:
  name: Photo

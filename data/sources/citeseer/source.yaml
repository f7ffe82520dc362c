format: 1
kind: pyg
credit: Giles et al. 1998, Sen et al. 2008; split by Yang et al. 2016
dataset: Planetoid
arguments:
  name: CiteSeer
# Rows that the loader pads in, with no real label.
unlabelled: [2407, 2489, 2553, 2682, 2781, 2953, 3042, 3063, 3212, 3214, 3250, 3292, 3305, 3306, 3309]
files:
- path: pyg/Planetoid/CiteSeer/raw/ind.citeseer.allx
  url: https://raw.githubusercontent.com/kimiyoung/planetoid/af6abf468a772cc055bec88c52e4d6f51b7c37e3/data/ind.citeseer.allx
  sha256: 2ac30345d95c9ec933a817ee0bdd6a5f077f8c184a20e696910192d534414668
- path: pyg/Planetoid/CiteSeer/raw/ind.citeseer.ally
  url: https://raw.githubusercontent.com/kimiyoung/planetoid/af6abf468a772cc055bec88c52e4d6f51b7c37e3/data/ind.citeseer.ally
  sha256: f704b2d986dde6c2669934de1f3ae5696a6cf9455c0f6b2646a2d135ea0a1c95
- path: pyg/Planetoid/CiteSeer/raw/ind.citeseer.graph
  url: https://raw.githubusercontent.com/kimiyoung/planetoid/af6abf468a772cc055bec88c52e4d6f51b7c37e3/data/ind.citeseer.graph
  sha256: d79a4ef9d3e7169aee8946145f6b7306e35bc79bffad26346cfb94e10e9912a7
- path: pyg/Planetoid/CiteSeer/raw/ind.citeseer.test.index
  url: https://raw.githubusercontent.com/kimiyoung/planetoid/af6abf468a772cc055bec88c52e4d6f51b7c37e3/data/ind.citeseer.test.index
  sha256: 2af990671580b6b2df5d158d1038f8292e30c9cd821b5453f399659b25b723d4
- path: pyg/Planetoid/CiteSeer/raw/ind.citeseer.tx
  url: https://raw.githubusercontent.com/kimiyoung/planetoid/af6abf468a772cc055bec88c52e4d6f51b7c37e3/data/ind.citeseer.tx
  sha256: 539a8906a2da97628d212f2fdd668c109a8b3f0d36574b59e5d3fd5b5303da21
- path: pyg/Planetoid/CiteSeer/raw/ind.citeseer.ty
  url: https://raw.githubusercontent.com/kimiyoung/planetoid/af6abf468a772cc055bec88c52e4d6f51b7c37e3/data/ind.citeseer.ty
  sha256: 55e5bd1ba1e733a04598753ad1a8d57957f4b8f89e74519f41f4f4938767e4ce
- path: pyg/Planetoid/CiteSeer/raw/ind.citeseer.x
  url: https://raw.githubusercontent.com/kimiyoung/planetoid/af6abf468a772cc055bec88c52e4d6f51b7c37e3/data/ind.citeseer.x
  sha256: d20de19150741e555de0ed037195630fc194114ebc7fd72ced62810148aa22f6
- path: pyg/Planetoid/CiteSeer/raw/ind.citeseer.y
  url: https://raw.githubusercontent.com/kimiyoung/planetoid/af6abf468a772cc055bec88c52e4d6f51b7c37e3/data/ind.citeseer.y
  sha256: 8ba87e515d8e3ee3cf52f6d2c5b86aa73f11ecad825a808455209ec26cd54924

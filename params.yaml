# Every key is described in the manual, starting at docs/params.md.
data:
  root: data/sources
  name: karate
  synthetic:
    nodes: 2000
    degree: 10.0
    classes: 4
    features: 16
    signal: 1.0
    homophily: 0.7
    seed: 42
preprocess:
  symmetric: true
  reverse: false
  edge_weights: true
  self_loops: true
  normalization: symmetric
split:
  kind: source
  val: 0.2
  test: 0.3
  per_class: 20
  repeats: 1
  seed: 42
walks:
  dimensions: 128
  per_node: 10
  length: 40
  window: 10
  p: 1.0
  q: 1.0
  seed: 42
runs:
  count: 10
  seed: 42
model:
  name: gcn
  layers: 2
  hidden: 64
  dropout: 0.5
  input_dropout: 0.0
  features: raw
  walk_features: false
  gcn:
    skip: false
    norm: none
    linear_head: false
    bias: true
    decay: all
  sage:
    skip: false
    norm: none
    linear_head: false
  gat:
    skip: false
    norm: none
    linear_head: false
    heads: 8
    attention_dropout: 0.0
  cheb:
    order: 2
  appnp:
    hops: 10
    alpha: 0.1
    edge_dropout: 0.0
  gprgnn:
    hops: 10
    alpha: 1.0
    logit_dropout: 0.5
  mixhop:
    hops: 2
    norm: none
  gcnii:
    alpha: 0.1
    strength: 0.5
    layer_decay: 0.01
  h2gcn:
    relu: true
  fsgnn:
    hops: 3
    gate_decay: 0.001
    last_decay: 0.0001
  grand:
    hops: 4
    views: 2
    node_dropout: 0.5
    consistency: 1.0
    temperature: 0.5
  hop_trees:
    hops: 2
    rate: 0.05
    leaves: 31
    column_share: 0.5
    least_in_leaf: 5
  logreg:
    c: 1.0
    max_iter: 1000
  trees:
    count: 100
    least_in_leaf: 1
  label_propagation:
    alpha: 0.9
    steps: 50
  random_walk:
    c: 1.0
    max_iter: 1000
train:
  lr: 0.01
  weight_decay: 0.0005
  optimizer: adam
  max_epochs: 500
  patience: 50
  monitor: auto
  device: auto
  trace: false
  batch_size: 0
  fanout:
  - 10
baselines:
  majority:
    enabled: true
  logreg:
    enabled: true
    features: raw
    c: 1.0
    max_iter: 1000
  mlp:
    enabled: true
    hidden: 64
    max_iter: 500
  trees:
    enabled: true
    features: raw
    count: 100
    least_in_leaf: 1
  label_propagation:
    enabled: true
    alpha: 0.9
    steps: 50
  random_walk:
    enabled: false
    features: raw
    c: 1.0
    max_iter: 1000
ensemble:
  members:
  - auto
ablate:
  grid: {}
compare:
  models: []
  trials: 16
evaluate:
  coverage: 0.9
  decimals: 4
plot:
  dpi: 120
  node_ids: auto
  graph_nodes: 400
  embedding_nodes: 1000
  seed: 42

"""PyG's equivalent of each model at the default settings, with every cache that PyG offers."""

from functools import partial

from torch import Tensor, nn
from torch_geometric import nn as pyg

WIDTH, DROPOUT = 64, 0.5
# These layers cannot take a CSR adjacency, or turn it into a list of edges on every call.
NEED_EDGE_INDEX = ("gat", "cheb")
# These gather the features before they multiply them, which needs them dense.
NEED_DENSE_FEATURES = ("sage", "sgc", "cheb", "mixhop")


def make_linear(inputs: int, outputs: int) -> nn.Module:
    return pyg.Linear(inputs, outputs, weight_initializer="glorot", bias_initializer="zeros")


def make_activation() -> nn.Module:
    return nn.Sequential(nn.ReLU(), nn.Dropout(DROPOUT))


class Chain(nn.ModuleList):
    def forward(self, h: Tensor, edges: Tensor) -> Tensor:
        for layer in self:
            h = layer(h, edges) if isinstance(layer, pyg.MessagePassing) else layer(h)
        return h


def make_two_layers(layer, features: int, classes: int) -> nn.Module:
    return Chain([layer(features, WIDTH), make_activation(), layer(WIDTH, classes)])


def make_gat(features: int, classes: int) -> nn.Module:
    layer = partial(pyg.GATConv, add_self_loops=False)  # they are added once, beforehand
    first = layer(features, WIDTH // 8, heads=8)
    return Chain([first, nn.ELU(), nn.Dropout(DROPOUT), layer(WIDTH, classes)])


def make_appnp(features: int, classes: int) -> nn.Module:
    return Chain(
        [*make_two_layers(make_linear, features, classes), pyg.APPNP(10, 0.1, cached=True)]
    )


def make_mixhop(features: int, classes: int) -> nn.Module:
    layers = pyg.MixHopConv(features, WIDTH), make_activation(), pyg.MixHopConv(3 * WIDTH, classes)
    return Chain([*layers, make_linear(3 * classes, classes)])


class GCNII(nn.Module):
    def __init__(self, features: int, classes: int) -> None:
        super().__init__()
        self.first, self.last = make_linear(features, WIDTH), make_linear(WIDTH, classes)
        self.layers = nn.ModuleList(pyg.GCN2Conv(WIDTH, 0.1, 0.5, i, cached=True) for i in (1, 2))
        self.dropout = nn.Dropout(DROPOUT)

    def forward(self, x: Tensor, edges: Tensor) -> Tensor:
        h = initial = self.first(x).relu()
        for layer in self.layers:
            h = layer(self.dropout(h), initial, edges).relu()
        return self.last(self.dropout(h))


def make_peer_model(name: str, nodes: int, features: int, classes: int) -> nn.Module:
    return {
        "gcn": partial(make_two_layers, partial(pyg.GCNConv, cached=True)),
        "sage": partial(make_two_layers, pyg.SAGEConv),
        "cheb": partial(make_two_layers, partial(pyg.ChebConv, K=3)),
        "sgc": partial(pyg.SGConv, K=2, cached=True),
        "linkx": lambda *_: pyg.LINKX(nodes, features, WIDTH, classes, 2, dropout=DROPOUT),
        "gat": make_gat,
        "appnp": make_appnp,
        "mixhop": make_mixhop,
        "gcnii": GCNII,
    }[name](features, classes)

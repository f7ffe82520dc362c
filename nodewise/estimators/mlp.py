"""A multilayer perceptron on the features alone: H' = ReLU(H W + b). It reads no edges."""

from itertools import islice

import numpy as np
from scipy import sparse
from torch import Tensor, nn

from nodewise.config.models import ModelSettings
from nodewise.config.search import make_network_search_space
from nodewise.estimators.base import Tags
from nodewise.estimators.network import NETWORK_KEYS, SIZE_KEYS, NetworkEstimator
from nodewise.nn.blocks import Block
from nodewise.nn.layers import list_layer_shapes
from nodewise.nn.linear import Linear
from nodewise.nn.network import Network, NetworkGraph, NetworkInputs
from nodewise.nn.sparse import TorchMatrix


class MLP(Network):
    @classmethod
    def build_inputs(cls, graph: NetworkGraph, settings: ModelSettings) -> NetworkInputs:
        node_count = graph.features.shape[0]
        empty_adjacency = sparse.csr_array((node_count, node_count), dtype=np.float32)
        return NetworkInputs([graph.features], [empty_adjacency])

    def __init__(self, settings: ModelSettings, inputs: NetworkInputs, output_width: int) -> None:
        super().__init__(settings, inputs, output_width)
        widths = inputs.feature_count, settings.hidden, output_width
        shapes = list_layer_shapes(*widths, settings.layers)
        self.layers = nn.ModuleList(Linear(*shape) for shape in shapes)

    def forward_stem(self, features: list[TorchMatrix], blocks: list[Block]) -> Tensor:
        return self.layers[0](self.input_dropout(features[0]))

    def forward_head(self, h: Tensor, blocks: list[Block]) -> tuple[Tensor, Tensor]:
        hidden = h
        for layer in islice(self.layers, 1, None):
            hidden = h.relu()
            h = layer(self.dropout(hidden))
        return h, hidden


class MLPEstimator(NetworkEstimator):
    network_class = MLP
    param_keys = (*SIZE_KEYS, *NETWORK_KEYS)
    tags = Tags(uses_edges=False)
    search_space = make_network_search_space({"model.layers": (2, 3)}, {"train.weight_decay": 5e-3})

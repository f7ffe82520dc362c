"""LINKX: logits = MLP(ReLU(W (h_A | h_X) + h_A + h_X)), with h_A = A W_A and h_X = X W_X.

The MLP has `model.layers` layers, with batch norm. Lim et al. (2021), arXiv:2110.14446.
"""

import torch
from torch import Tensor, nn

from nodewise.config.models import ModelSettings
from nodewise.config.search import make_network_search_space
from nodewise.data.features import Sizes
from nodewise.estimators.base import Tags
from nodewise.estimators.network import NETWORK_KEYS, SIZE_KEYS, NetworkEstimator
from nodewise.nn.blocks import Block
from nodewise.nn.linear import Linear
from nodewise.nn.network import Network, NetworkGraph, NetworkInputs
from nodewise.nn.sparse import TorchMatrix


class LINKX(Network):
    @classmethod
    def build_inputs(cls, graph: NetworkGraph, settings: ModelSettings) -> NetworkInputs:
        features, has_batch_norm = [graph.features, graph.adjacency], settings.layers > 1
        return NetworkInputs(features, [graph.adjacency], needs_whole_graph=has_batch_norm)

    @classmethod
    def estimate_peak_floats(cls, settings: ModelSettings, sizes: Sizes) -> float:
        embedding_floats = 9 * sizes.node_count * settings.hidden
        return super().estimate_peak_floats(settings, sizes) + embedding_floats

    def __init__(self, settings: ModelSettings, inputs: NetworkInputs, output_width: int) -> None:
        super().__init__(settings, inputs, output_width)
        width, node_count = settings.hidden, inputs.features[1].shape[1]
        self.feature_embedding = Linear(inputs.feature_count, width)
        self.adjacency_embedding = Linear(node_count, width)
        self.mixing_layer = Linear(2 * width, width)
        self.layers = nn.ModuleList(Linear(width, width) for _ in range(settings.layers - 1))
        self.norms = nn.ModuleList(nn.BatchNorm1d(width) for _ in self.layers)
        self.output_layer = Linear(width, output_width)

    def forward_stem(self, features: list[TorchMatrix], blocks: list[Block]) -> Tensor:
        h_x = self.feature_embedding(self.input_dropout(features[0]))
        h_a = self.adjacency_embedding(features[1])
        h = (self.mixing_layer(torch.cat([h_x, h_a], 1)) + h_x + h_a).relu()
        return self.layers[0](h).relu() if self.layers else h

    def forward_head(self, h: Tensor, blocks: list[Block]) -> tuple[Tensor, Tensor]:
        for index, (layer, norm) in enumerate(zip(self.layers, self.norms, strict=True)):
            h = self.dropout(norm(layer(h).relu() if index else h))  # the stem applied layer 0
        return self.output_layer(h), h


class LINKXEstimator(NetworkEstimator):
    network_class = LINKX
    param_keys = (*SIZE_KEYS, *NETWORK_KEYS)
    tags = Tags(is_inductive=False)  # W_A has a row for each node
    search_space = make_network_search_space(
        {"model.layers": (1, 2)},
        {"model.layers": 1, "train.optimizer": "adamw", "train.weight_decay": 1e-3},
    )

"""SGC: logits = Â^K X W + b, with K = `model.layers`. Wu et al. (2019), arXiv:1902.07153."""

import numpy as np
import torch
from torch import Tensor, nn

from nodewise.config.models import ModelSettings
from nodewise.config.search import SCALINGS, SearchSpace
from nodewise.data.features import Sizes
from nodewise.estimators.network import ADJACENCY_KEYS, OPTIMIZER_KEYS, NetworkEstimator
from nodewise.nn.blocks import Block
from nodewise.nn.layers import propagate_rows
from nodewise.nn.linear import Linear
from nodewise.nn.network import Network, NetworkGraph, NetworkInputs
from nodewise.nn.sparse import TorchMatrix, propagate_features


class SGC(Network):
    @classmethod
    def build_inputs(cls, graph: NetworkGraph, settings: ModelSettings) -> NetworkInputs:
        x, adjacency = graph.features, graph.normalized_adjacency
        if not isinstance(x, np.ndarray):  # Â^K X would be dense, so the stem propagates X W
            return NetworkInputs([x], [adjacency], stem_hops=settings.layers)
        for _ in range(settings.layers):
            x = propagate_features(adjacency, x)
        return NetworkInputs([x], [adjacency])

    @classmethod
    def estimate_peak_floats(cls, settings: ModelSettings, sizes: Sizes) -> float:
        return sizes.node_count * 6 * sizes.output_width

    def __init__(self, settings: ModelSettings, inputs: NetworkInputs, output_width: int) -> None:
        super().__init__(settings, inputs, output_width)
        self.linear = Linear(inputs.feature_count, output_width, bias=False)
        self.bias = nn.Parameter(torch.zeros(output_width))

    def forward_stem(self, features: list[TorchMatrix], blocks: list[Block]) -> Tensor:
        return propagate_rows(self.linear(features[0]), blocks, len(blocks)) + self.bias

    def forward_head(self, h: Tensor, blocks: list[Block]) -> tuple[Tensor, Tensor]:
        return h, h


class SGCEstimator(NetworkEstimator):
    network_class = SGC
    param_keys = ("model.layers", *OPTIMIZER_KEYS, *ADJACENCY_KEYS)
    search_space = SearchSpace(
        {
            "model.features": SCALINGS,
            "model.layers": (1, 2, 3, 4),
            "train.lr": (0.01, 0.05),
            "train.weight_decay": (0.0, 5e-4, 5e-3),
        },
        ({"model.features": "row_sum", "train.lr": 0.2, "train.weight_decay": 1.3e-5}, {}),
    )

"""FSGNN: logits = ReLU(concat_k s_k normalize(X_k W_k + b_k)) W, with s = softmax(gates).

The X_k are X and its propagations over each number of hops, without and with self loops.
Maurya et al. (2021), arXiv:2105.07634.
"""

import numpy as np
import torch
from torch import Tensor, nn

from nodewise.config.models import ModelSettings
from nodewise.config.search import make_network_search_space
from nodewise.data.features import Sizes
from nodewise.data.matrices import remove_self_loops
from nodewise.estimators.network import NETWORK_KEYS, NetworkEstimator
from nodewise.features.adjacency import add_self_loops, normalize_adjacency
from nodewise.nn.blocks import Block
from nodewise.nn.layers import propagate_rows
from nodewise.nn.linear import Linear
from nodewise.nn.network import Network, NetworkGraph, NetworkInputs, WeightDecays
from nodewise.nn.sparse import TorchMatrix, propagate_features


class FSGNN(Network):
    @classmethod
    def build_inputs(cls, graph: NetworkGraph, settings: ModelSettings) -> NetworkInputs:
        x, hop_count = graph.features, settings.fsgnn.hops
        adjacencies = [
            normalize_adjacency(adjacency, "symmetric", clamp_zero_degree=True)
            for adjacency in (remove_self_loops(graph.adjacency), add_self_loops(graph.adjacency))
        ]
        if not isinstance(x, np.ndarray):  # X_k would be dense, so the stem propagates X W_k
            return NetworkInputs([x], adjacencies, stem_hops=hop_count)
        features = [x]
        for adjacency in adjacencies:
            for hop in range(hop_count):
                features.append(propagate_features(adjacency, features[-1] if hop else x))
        return NetworkInputs(features, adjacencies)

    @classmethod
    def estimate_peak_floats(cls, settings: ModelSettings, sizes: Sizes) -> float:
        return super().estimate_peak_floats(settings, sizes) * (2 * settings.fsgnn.hops + 1)

    def __init__(self, settings: ModelSettings, inputs: NetworkInputs, output_width: int) -> None:
        super().__init__(settings, inputs, output_width)
        # The hop count and the adjacency index of each X_k.
        hop_counts = range(1, settings.fsgnn.hops + 1)
        self.branches = [(0, 0), *((count, index) for index in (0, 1) for count in hop_counts)]
        self.projections = nn.ModuleList(
            Linear(inputs.feature_count, settings.hidden, bias=False) for _ in self.branches
        )
        self.biases = nn.Parameter(torch.zeros(len(self.branches), settings.hidden))
        self.gates = nn.Parameter(torch.ones(len(self.branches)))
        self.output_layer = Linear(len(self.branches) * settings.hidden, output_width)

    def forward_stem(self, features: list[TorchMatrix], blocks: list[Block]) -> Tensor:
        branch_outputs = []
        for index, projection in enumerate(self.projections):
            h = projection(self.input_dropout(features[0 if blocks else index]))
            branch_outputs.append(propagate_rows(h, blocks, *self.branches[index]))
        h = torch.stack(branch_outputs, 1) + self.biases
        scales = self.gates.softmax(0) * (h.square().sum(2) + 1e-12).rsqrt()
        return (h * scales.unsqueeze(2)).flatten(1).relu()

    def forward_head(self, h: Tensor, blocks: list[Block]) -> tuple[Tensor, Tensor]:
        return self.output_layer(self.dropout(h)), h

    def list_weight_decays(self) -> WeightDecays:
        options, output_parameters = self.settings.fsgnn, list(self.output_layer.parameters())
        return [([self.gates], options.gate_decay), (output_parameters, options.last_decay)]


class FSGNNEstimator(NetworkEstimator):
    network_class = FSGNN
    param_keys = ("model.hidden", *NETWORK_KEYS)
    search_space = make_network_search_space(
        {"model.fsgnn.hops": (1, 2, 3), "model.hidden": (32, 64)},
        {
            "model.features": "row_sum",
            "model.dropout": 0.7,
            "train.weight_decay": 1e-3,
            "model.fsgnn.last_decay": 0.0,
        },
        {"model.features": "row_sum", "train.weight_decay": 1e-3, "model.fsgnn.gate_decay": 1e-4},
        large_graph_choices={"model.input_dropout": (0.0,), "model.hidden": (32,)},
    )

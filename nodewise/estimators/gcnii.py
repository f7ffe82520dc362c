"""GCNII: H' = ReLU(((1 - α) Â H + α H_0) ((1 - β) I + β W)), with β = ln(λ / layer + 1).

λ is `strength`. Chen et al. (2020), arXiv:2007.02133.
"""

import torch
from torch import Tensor, nn

from nodewise.config.models import ModelSettings
from nodewise.config.search import STANDARD_INPUT_SETTINGS, make_network_search_space
from nodewise.estimators.network import ADJACENCY_KEYS, NETWORK_KEYS, SIZE_KEYS, NetworkEstimator
from nodewise.nn.blocks import Block
from nodewise.nn.dense import multiply_rows
from nodewise.nn.linear import Linear
from nodewise.nn.network import Network, NetworkGraph, NetworkInputs, WeightDecays
from nodewise.nn.sparse import TorchMatrix


class GCNII(Network):
    @classmethod
    def build_inputs(cls, graph: NetworkGraph, settings: ModelSettings) -> NetworkInputs:
        adjacency = graph.normalized_adjacency
        return NetworkInputs([graph.features], [adjacency], head_hops=settings.layers)

    def __init__(self, settings: ModelSettings, inputs: NetworkInputs, output_width: int) -> None:
        super().__init__(settings, inputs, output_width)
        width, bound = settings.hidden, settings.hidden**-0.5
        self.input_layer = Linear(inputs.feature_count, width)
        self.output_layer = Linear(width, output_width)
        layer_weights = torch.empty(settings.layers, width, width).uniform_(-bound, bound)
        self.layer_weights = nn.Parameter(layer_weights)

    def forward_stem(self, features: list[TorchMatrix], blocks: list[Block]) -> Tensor:
        return self.input_layer(self.input_dropout(features[0])).relu()

    def forward_head(self, h: Tensor, blocks: list[Block]) -> tuple[Tensor, Tensor]:
        options, (layer_count, width, _) = self.settings.gcnii, self.layer_weights.shape
        beta = (options.strength / torch.arange(1, layer_count + 1, device=h.device)).log1p()
        weights = torch.eye(width, device=h.device).lerp(self.layer_weights, beta[:, None, None])
        initial_residual = options.alpha * h
        for weight, block in zip(weights.unbind(), blocks, strict=True):
            initial_residual = block.select_targets(initial_residual)
            h = initial_residual.add(block.adjacency @ self.dropout(h), alpha=1 - options.alpha)
            h = multiply_rows(h, weight).relu_()
        return self.output_layer(self.dropout(h)), h

    def list_weight_decays(self) -> WeightDecays:
        return [([self.layer_weights], self.settings.gcnii.layer_decay)]


class GCNIIEstimator(NetworkEstimator):
    network_class = GCNII
    param_keys = (*SIZE_KEYS, *NETWORK_KEYS, *ADJACENCY_KEYS)
    search_space = make_network_search_space(
        {
            "model.layers": (2, 4, 8),
            "model.hidden": (64,),
            "model.gcnii.alpha": (0.1, 0.5, 0.8),
            "train.max_epochs": (1000,),
        },
        # The authors' settings for Cora, at half their depth, and for Wisconsin.
        {
            "model.features": "row_sum",
            "model.layers": 32,
            "model.dropout": 0.6,
            "model.input_dropout": 0.6,
        },
        {
            **STANDARD_INPUT_SETTINGS,
            "model.layers": 16,
            "model.gcnii.alpha": 0.5,
            "model.gcnii.strength": 1.0,
            "model.gcnii.layer_decay": 5e-4,
        },
        large_graph_choices={"model.layers": (2, 4), "model.hidden": (32,)},
    )

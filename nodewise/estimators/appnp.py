"""APPNP: Z <- (1 - α) Â Z + α H, from H = MLP(X). Gasteiger et al. (2019), arXiv:1810.05997.

As in the paper, only the first layer has weight decay, and each hop draws a new edge dropout mask.
"""

from torch import Tensor

from nodewise.config.models import ModelSettings
from nodewise.config.search import STANDARD_INPUT_SETTINGS, make_network_search_space
from nodewise.estimators.mlp import MLP
from nodewise.estimators.network import ADJACENCY_KEYS, NETWORK_KEYS, SIZE_KEYS, NetworkEstimator
from nodewise.nn.blocks import Block
from nodewise.nn.dropout import Dropout
from nodewise.nn.network import NetworkGraph, NetworkInputs, WeightDecays


class APPNP(MLP):
    @classmethod
    def build_inputs(cls, graph: NetworkGraph, settings: ModelSettings) -> NetworkInputs:
        hop_count = settings.appnp.hops
        return NetworkInputs([graph.features], [graph.normalized_adjacency], head_hops=hop_count)

    def __init__(self, settings: ModelSettings, inputs: NetworkInputs, output_width: int) -> None:
        super().__init__(settings, inputs, output_width)
        self.edge_dropout = Dropout(settings.appnp.edge_dropout)

    def forward_head(self, h: Tensor, blocks: list[Block]) -> tuple[Tensor, Tensor]:
        z, hidden = super().forward_head(h, [])
        alpha = self.settings.appnp.alpha
        teleport = alpha * z
        for block in blocks:
            teleport = block.select_targets(teleport)
            z = teleport.add(self.edge_dropout(block.adjacency) @ z, alpha=1 - alpha)
        return z, hidden

    def list_weight_decays(self) -> WeightDecays:
        return [(list(self.layers[1:].parameters()), 0.0)]


class APPNPEstimator(NetworkEstimator):
    network_class = APPNP
    param_keys = (*SIZE_KEYS, *NETWORK_KEYS, *ADJACENCY_KEYS)
    search_space = make_network_search_space(
        {"model.appnp.alpha": (0.1, 0.2, 0.5, 0.9)},
        {**STANDARD_INPUT_SETTINGS, "model.appnp.edge_dropout": 0.5, "train.weight_decay": 5e-3},
        large_graph_choices={"model.appnp.hops": (4,), "model.appnp.edge_dropout": (0.0,)},
    )

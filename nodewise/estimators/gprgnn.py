"""GPR-GNN: logits = sum_k γ_k Â^k MLP(X), with γ learned. Chien et al. (2021), arXiv:2006.07988."""

import numpy as np
import torch
from torch import Tensor, nn

from nodewise.config.models import ModelSettings
from nodewise.config.search import (
    NETWORK_CHOICES,
    NETWORK_LARGE_GRAPH_CHOICES,
    STANDARD_INPUT_SETTINGS,
    SearchSpace,
)
from nodewise.estimators.mlp import MLP
from nodewise.estimators.network import ADJACENCY_KEYS, NETWORK_KEYS, SIZE_KEYS, NetworkEstimator
from nodewise.nn.blocks import Block
from nodewise.nn.dropout import Dropout
from nodewise.nn.network import LAPLACIAN_EIGENVALUES, NetworkGraph, NetworkInputs, WeightDecays


class GPRGNN(MLP):
    @classmethod
    def build_inputs(cls, graph: NetworkGraph, settings: ModelSettings) -> NetworkInputs:
        hop_count = settings.gprgnn.hops
        return NetworkInputs([graph.features], [graph.normalized_adjacency], head_hops=hop_count)

    def __init__(self, settings: ModelSettings, inputs: NetworkInputs, output_width: int) -> None:
        super().__init__(settings, inputs, output_width)
        options = settings.gprgnn
        pagerank_weights = (1 - options.alpha) ** torch.arange(options.hops + 1.0)
        pagerank_weights[:-1] *= options.alpha  # the last hop has the weight of all later ones too
        self.gamma = nn.Parameter(pagerank_weights)
        self.logit_dropout = Dropout(options.logit_dropout)

    def forward_head(self, h: Tensor, blocks: list[Block]) -> tuple[Tensor, Tensor]:
        z, hidden = super().forward_head(h, [])
        z = self.logit_dropout(z)
        first_gamma, *later_gammas = self.gamma.unbind()
        logits = first_gamma * z
        for gamma, block in zip(later_gammas, blocks, strict=True):
            z = block.adjacency @ z
            logits = block.select_targets(logits).addcmul(z, gamma)
        return logits, hidden

    def list_weight_decays(self) -> WeightDecays:
        return [([self.gamma], 0.0)]

    def compute_learned_filter(self) -> dict[str, np.ndarray]:
        gamma = self.gamma.numpy(force=True)
        response = np.polynomial.polynomial.polyval(1 - LAPLACIAN_EIGENVALUES, gamma)
        return {"hops": gamma, "spectrum": abs(response)}


class GPRGNNEstimator(NetworkEstimator):
    network_class = GPRGNN
    param_keys = (*SIZE_KEYS, *NETWORK_KEYS, *ADJACENCY_KEYS)
    search_space = SearchSpace(
        {**NETWORK_CHOICES, "model.gprgnn.logit_dropout": (0.0, 0.5, 0.7)},
        (  # the authors' settings for Cora, Texas and Actor, and an intermediate alpha
            {**STANDARD_INPUT_SETTINGS, "model.gprgnn.alpha": 0.1},
            {**STANDARD_INPUT_SETTINGS, "model.gprgnn.alpha": 1.0, "train.lr": 0.05},
            {**STANDARD_INPUT_SETTINGS, "model.gprgnn.alpha": 0.9, "train.weight_decay": 0.0},
            {"model.gprgnn.alpha": 0.5},
        ),
        {**NETWORK_LARGE_GRAPH_CHOICES, "model.gprgnn.hops": (4,)},
    )

"""GRAND: logits = MLP(mean_k Â^k DropNode(X)), with a consistency loss between random views.

Feng et al. (2020), arXiv:2005.11079. The first layer commutes with the propagation and is applied
before it. Input dropout therefore acts on X, not on the propagated features as in the paper.
"""

from typing import cast

import torch
from torch import Tensor

from nodewise.config.models import ModelSettings
from nodewise.config.search import STANDARD_INPUT_SETTINGS, make_network_search_space
from nodewise.data.features import Sizes
from nodewise.estimators.mlp import MLP
from nodewise.estimators.network import ADJACENCY_KEYS, NETWORK_KEYS, SIZE_KEYS, NetworkEstimator
from nodewise.nn.blocks import Block, RowSelector
from nodewise.nn.dense import multiply_rows
from nodewise.nn.dropout import Dropout
from nodewise.nn.network import NetworkGraph, NetworkInputs
from nodewise.nn.objectives import Objective
from nodewise.nn.sparse import TorchMatrix


class GRAND(MLP):
    @classmethod
    def build_inputs(cls, graph: NetworkGraph, settings: ModelSettings) -> NetworkInputs:
        return NetworkInputs(
            [graph.features],
            [graph.normalized_adjacency],
            head_hops=settings.grand.hops,
            needs_whole_graph=True,
        )

    @classmethod
    def estimate_peak_floats(cls, settings: ModelSettings, sizes: Sizes) -> float:
        return super().estimate_peak_floats(settings, sizes) * settings.grand.views

    def __init__(self, settings: ModelSettings, inputs: NetworkInputs, output_width: int) -> None:
        super().__init__(settings, inputs, output_width)
        self.node_dropout = Dropout(settings.grand.node_dropout)

    def forward_stem(self, features: list[TorchMatrix], blocks: list[Block]) -> Tensor:
        """X W as nodes by views by width. There is one view if all would be equal."""
        view_count = self.settings.grand.views if self.training and self.input_dropout.rate else 1
        weight = cast(Tensor, self.layers[0].weight)
        views = [multiply_rows(self.input_dropout(features[0]), weight) for _ in range(view_count)]
        return torch.stack(views, 1)

    def forward_head(self, h: Tensor, blocks: list[Block]) -> tuple[Tensor, Tensor]:
        """In training mode, the logits are nodes by views by classes."""
        options, node_count = self.settings.grand, len(h)
        view_count = options.views if self.training else 1
        hop_weight = (1 - options.node_dropout) / (options.hops + 1)
        node_weights = self.node_dropout(h.new_full((node_count, view_count, 1), hop_weight))
        z = hop_mean = (h * node_weights).flatten(1)
        for block in blocks:
            z = block.adjacency @ z
            hop_mean = hop_mean + z
        h = hop_mean.view(node_count * view_count, -1) + cast(Tensor, self.layers[0].bias)
        logits, hidden = super().forward_head(h, [])
        return logits.view(node_count, view_count, -1) if self.training else logits, hidden

    def compute_loss(
        self, logits: Tensor, select_labelled: RowSelector, labels: Tensor, objective: Objective
    ) -> Tensor:
        options = self.settings.grand
        if not objective.has_class_indices:  # the views are pulled towards their plain mean
            views = map(objective.transform, select_labelled(logits.flatten(1)).split(1, 1))
            losses = torch.stack([objective.compute_loss(view, labels) for view in views])
            deviations = logits - logits.detach().mean(1, keepdim=True)
            return losses.mean() + options.consistency * deviations.square().mean()
        log_probabilities = logits.permute(1, 2, 0).log_softmax(1)  # views by classes by nodes
        view_mean = log_probabilities.mean(0).t()
        supervised_loss = objective.compute_loss(select_labelled(view_mean), labels)
        probabilities = log_probabilities.exp()
        sharpened = (probabilities.detach().mean(0).log() / options.temperature).softmax(0)
        consistency_loss = (probabilities - sharpened).square().sum(1).mean()
        return supervised_loss + options.consistency * consistency_loss


class GRANDEstimator(NetworkEstimator):
    network_class = GRAND
    param_keys = (*SIZE_KEYS, *NETWORK_KEYS, *ADJACENCY_KEYS)
    search_space = make_network_search_space(
        {
            "model.hidden": (32,),
            "train.max_epochs": (2000,),
            "train.patience": (200,),
            "train.monitor": ("loss",),
            "train.weight_decay": (5e-5, 5e-4, 1e-3),
        },
        {**STANDARD_INPUT_SETTINGS, "model.grand.hops": 8, "model.grand.views": 4},
        {
            "model.features": "row_sum",
            "model.dropout": 0.2,
            "model.grand.hops": 2,
            "model.grand.consistency": 0.7,
            "model.grand.temperature": 0.3,
        },
        large_graph_choices={
            "model.hidden": (32,),
            "model.grand.hops": (1, 2),
            "model.grand.views": (2,),
        },
    )

"""Views: the subgraph that a network reads in order to compute some nodes' exact outputs."""

from dataclasses import dataclass
from functools import reduce

import numpy as np
import torch
from torch import Tensor

from nodewise.nn.blocks import (
    Block,
    RowSelector,
    compute_receptive_field,
    expand_to_superset,
    make_blocks,
)
from nodewise.nn.network import Network, NetworkInputs
from nodewise.nn.objectives import Objective
from nodewise.nn.sparse import TorchMatrix, to_torch


@dataclass(frozen=True)
class View:
    """The arguments of a forward pass. A method's `stem` is a result of `compute_stem` to reuse."""

    features: list[TorchMatrix]
    stem_blocks: list[Block]
    select_head_inputs: RowSelector  # from the stem's output
    head_blocks: list[Block]
    select_outputs: RowSelector  # this view's nodes, from the head's output

    def compute_stem(self, network: Network) -> Tensor:
        return network.forward_stem(self.features, self.stem_blocks)

    def compute_head(self, network: Network, stem: Tensor | None = None) -> Tensor:
        """The logits of a superset of this view's nodes."""
        h = self.select_head_inputs(self.compute_stem(network) if stem is None else stem)
        return network.forward_head(h, self.head_blocks)[0]

    def compute_logits(self, network: Network, stem: Tensor | None = None) -> Tensor:
        return self.select_outputs(self.compute_head(network, stem))

    def predict(self, network: Network, objective: Objective) -> tuple[Tensor, Tensor]:
        """The task's outputs and the last hidden layer. The view must cover all nodes."""
        logits, hidden = network.eval().forward_head(self.compute_stem(network), self.head_blocks)
        return objective.activate(logits), hidden


def make_views(
    inputs: NetworkInputs, node_groups: list[np.ndarray], device: torch.device
) -> list[View]:
    """A view for each sorted array in `node_groups`. One stem's output is valid for all of them."""
    adjacencies = inputs.adjacencies
    all_nodes = np.arange(adjacencies[0].shape[1])
    head_fields = [
        compute_receptive_field(
            adjacencies, all_nodes if inputs.needs_whole_graph else nodes, inputs.head_hops
        )
        for nodes in node_groups
    ]
    head_sources = reduce(np.union1d, (field[0] for field in head_fields))
    stem_targets = expand_to_superset(head_sources, all_nodes)
    stem_field = compute_receptive_field(adjacencies, stem_targets, inputs.stem_hops)
    reads_all_nodes = len(stem_field[0]) == len(all_nodes)
    features = [
        to_torch(matrix if reads_all_nodes else matrix[stem_field[0]], device)
        for matrix in inputs.features
    ]
    stem_blocks = make_blocks(adjacencies, stem_field, device)

    views = []
    for nodes, field in zip(node_groups, head_fields, strict=True):
        field[0] = expand_to_superset(field[0], stem_targets)
        head_blocks = make_blocks(adjacencies, field, device)
        select_head_inputs = RowSelector.from_nodes(field[0], stem_targets, device)
        select_outputs = RowSelector.from_nodes(nodes, field[-1], device)
        views.append(View(features, stem_blocks, select_head_inputs, head_blocks, select_outputs))
    return views

"""H2GCN: R_0 = ReLU(X W), R_k = A_1 R_(k-1) | A_2 R_(k-1), and logits = (R_0 | ... | R_K) W_c.

A_d links the nodes at distance exactly d, without weights, and K is `model.layers`.
Zhu et al. (2020), arXiv:2006.11468.
"""

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from nodewise.config.models import ModelSettings
from nodewise.config.search import make_network_search_space
from nodewise.data.features import Sizes
from nodewise.data.matrices import as_csr, remove_self_loops
from nodewise.errors import UserError
from nodewise.estimators.network import NETWORK_KEYS, SIZE_KEYS, NetworkEstimator
from nodewise.features.adjacency import normalize_adjacency
from nodewise.nn.blocks import Block
from nodewise.nn.linear import Linear
from nodewise.nn.network import Network, NetworkGraph, NetworkInputs
from nodewise.nn.sparse import TorchMatrix
from nodewise.runtime.memory import get_memory_limit

BYTES_PER_PAIR = 80  # for an entry of A_2, with its temporaries, blocks and transposes
SAMPLED_ROW_COUNT = 100
MAX_LAYER_COUNT = 4  # each layer doubles the width


class H2GCN(Network):
    @classmethod
    def build_inputs(cls, graph: NetworkGraph, settings: ModelSettings) -> NetworkInputs:
        if settings.layers > MAX_LAYER_COUNT:
            raise UserError(
                f"params.yaml: for h2gcn, model.layers can be at most {MAX_LAYER_COUNT}, "
                f"but is {settings.layers}."
            )
        one_hop = remove_self_loops(graph.adjacency).astype(bool)
        _check_two_hop_memory(one_hop)
        two_hop = remove_self_loops(as_csr((one_hop @ one_hop) > one_hop))
        adjacencies = [normalize_adjacency(as_csr(a), "symmetric") for a in (one_hop, two_hop)]
        return NetworkInputs([graph.features], adjacencies, stem_hops=settings.layers)

    @classmethod
    def estimate_peak_floats(cls, settings: ModelSettings, sizes: Sizes) -> float:
        two_hop_bytes = _estimate_two_hop_pairs(sizes.adjacency) * BYTES_PER_PAIR
        if two_hop_bytes > get_memory_limit():  # `build_inputs` then raises a more specific error
            two_hop_bytes = 0
        floats_per_layer = super().estimate_peak_floats(settings, sizes) / settings.layers
        return floats_per_layer * 2 ** (settings.layers + 1) + two_hop_bytes / 4

    def __init__(self, settings: ModelSettings, inputs: NetworkInputs, output_width: int) -> None:
        super().__init__(settings, inputs, output_width)
        concatenated_width = (2 ** (settings.layers + 1) - 1) * settings.hidden
        self.input_layer = Linear(inputs.feature_count, settings.hidden, bias=False)
        self.output_layer = Linear(concatenated_width, output_width, bias=False)

    def forward_stem(self, features: list[TorchMatrix], blocks: list[Block]) -> Tensor:
        h = self.input_layer(self.input_dropout(features[0]))
        representations = [h.relu() if self.settings.h2gcn.relu else h]
        for block in blocks:
            aggregated = torch.cat([a @ representations[-1] for a in block.adjacencies], 1)
            representations = [*map(block.select_targets, representations), aggregated]
        return torch.cat(representations, 1)

    def forward_head(self, h: Tensor, blocks: list[Block]) -> tuple[Tensor, Tensor]:
        return self.output_layer(self.dropout(h)), h


def _estimate_two_hop_pairs(adjacency: sparse.csr_array) -> float:
    """The number of entries of `adjacency @ adjacency`, from a sample of its rows."""
    node_count = adjacency.shape[0]
    sample_size = min(node_count, SAMPLED_ROW_COUNT)
    rows = np.random.default_rng(0).choice(node_count, sample_size, replace=False)
    sample_estimate = (adjacency[rows] @ adjacency).nnz * node_count / sample_size
    max_in_degree = float(np.diff(adjacency.indptr).max())
    max_out_degree = np.bincount(adjacency.indices, minlength=1).max()
    return max(sample_estimate, max_in_degree * max_out_degree)  # a sample can miss a hub


def _check_two_hop_memory(adjacency: sparse.csr_array) -> None:
    pair_count, limit_bytes = _estimate_two_hop_pairs(adjacency), get_memory_limit()
    required_bytes = pair_count * BYTES_PER_PAIR
    if required_bytes > limit_bytes:
        raise UserError(
            f"h2gcn would link about {pair_count:,.0f} pairs at distance 2, which needs "
            f"{required_bytes / 1e9:,.0f} GB, and the memory limit is {limit_bytes / 1e9:.0f} GB. "
            "Use model.name=fsgnn, mixhop or gprgnn, which aggregate two hops without that matrix."
        )


class H2GCNEstimator(NetworkEstimator):
    network_class = H2GCN
    param_keys = (*SIZE_KEYS, *NETWORK_KEYS)
    search_space = make_network_search_space(
        {"model.layers": (1, 2), "model.h2gcn.relu": (True, False), "model.hidden": (32, 64)},
        {"model.layers": 1, "train.weight_decay": 1e-3},
        {"model.features": "row_sum", "model.dropout": 0.0, "train.weight_decay": 2e-5},
        large_graph_choices={
            "model.layers": (1,),
            "model.hidden": (16,),
            "train.max_epochs": (100,),
        },
    )

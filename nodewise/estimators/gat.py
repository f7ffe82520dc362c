"""GAT: h'_i = ELU(sum_j α_ij W h_j), with α_i = softmax_j LeakyReLU(a·W h_j + b·W h_i).

Heads are concatenated, and the output layer has one. Edge weights are not read.
Veličković et al. (2018), arXiv:1710.10903.
"""

from dataclasses import replace

import torch
from scipy import sparse
from torch import Tensor, nn
from torch.nn.functional import elu

from nodewise.config.models import ModelSettings
from nodewise.data.features import Sizes
from nodewise.errors import UserError
from nodewise.estimators.network import NETWORK_KEYS, SIZE_KEYS, NetworkEstimator
from nodewise.estimators.stack import Stack, StackLayer, make_stack_search_space
from nodewise.features.adjacency import add_self_loops
from nodewise.nn.attention import aggregate_with_attention
from nodewise.nn.blocks import Block
from nodewise.nn.dense import multiply_rows
from nodewise.nn.dropout import Dropout
from nodewise.nn.linear import Linear
from nodewise.nn.network import NetworkGraph, NetworkInputs
from nodewise.nn.sparse import TorchMatrix


class GATLayer(StackLayer):
    """sum_j α_ij W h_j + bias for each head, plus H R under `skip`."""

    def __init__(
        self, input_width: int, output_width: int, head_count: int, dropout: float
    ) -> None:
        super().__init__()
        self.linear, self.dropout = Linear(input_width, output_width, bias=False), Dropout(dropout)
        shape = head_count, output_width // head_count
        self.source_attention = nn.Parameter(nn.init.xavier_uniform_(torch.empty(shape)))  # a
        self.target_attention = nn.Parameter(nn.init.xavier_uniform_(torch.empty(shape)))  # b
        self.bias = nn.Parameter(torch.zeros(output_width))

    def forward(self, h: TorchMatrix, block: Block) -> Tensor:
        z = self.linear(h)
        source_scores, target_scores = self._compute_scores(z)
        messages = z.unflatten(1, self.source_attention.shape)
        pattern, target_scores = block.adjacency.pattern, block.select_targets(target_scores)
        sums = aggregate_with_attention(
            pattern, source_scores, target_scores, messages, self.dropout
        )
        output = sums + self.bias
        return output + self.root(block.select_targets(h)) if self.root else output

    def _compute_scores(self, z: Tensor) -> tuple[Tensor, ...]:
        """a·z and b·z as nodes by heads, from one product with two block-diagonal matrices."""
        head_mask = torch.eye(len(self.source_attention), device=z.device).unsqueeze(1)
        vectors = self.source_attention, self.target_attention
        matrices = torch.cat([head_mask * vector.unsqueeze(2) for vector in vectors], 2)
        return multiply_rows(z, matrices.flatten(0, 1)).chunk(2, 1)


class GAT(Stack):
    is_linear = False

    @classmethod
    def build_adjacency(cls, graph: NetworkGraph) -> sparse.csr_array:
        return add_self_loops(graph.adjacency)

    def make_layer(self, index: int, input_width: int, output_width: int) -> GATLayer:
        options = self.settings.gat
        head_count = options.heads if index < self.hidden_layer_count else 1
        if output_width % head_count:
            raise UserError(
                f"params.yaml: model.hidden must be a multiple of model.gat.heads ({head_count}), "
                f"but is {output_width}."
            )
        return GATLayer(input_width, output_width, head_count, options.attention_dropout)

    def forward_stem(self, features: list[TorchMatrix], blocks: list[Block]) -> Tensor:
        return self.layers[0](self.input_dropout(features[0]), blocks[0])

    def forward_head(self, h: Tensor, blocks: list[Block]) -> tuple[Tensor, Tensor]:
        hidden = h
        for norm, layer, block in self.iterate_head_layers(blocks):
            hidden = elu(norm(h))
            h = layer(self.dropout(hidden), block)
        return h, hidden

    @classmethod
    def build_inputs(cls, graph: NetworkGraph, settings: ModelSettings) -> NetworkInputs:
        inputs = super().build_inputs(graph, settings)
        return replace(inputs, has_random_stem=settings.gat.attention_dropout > 0)

    @classmethod
    def estimate_peak_floats(cls, settings: ModelSettings, sizes: Sizes) -> float:
        floats_per_edge = 14 * (settings.gat.heads * (settings.layers - 1) + 2)
        return super().estimate_peak_floats(settings, sizes) + sizes.edge_count * floats_per_edge


class GATEstimator(NetworkEstimator):
    network_class = GAT
    param_keys = (*SIZE_KEYS, *NETWORK_KEYS)
    search_space = make_stack_search_space(
        "gat",
        {
            "model.features": "row_sum",
            "model.dropout": 0.6,
            "model.input_dropout": 0.6,
            "model.gat.attention_dropout": 0.6,
            "train.lr": 0.005,
        },
        large_graph_choices={"model.layers": (2,), "model.hidden": (32,), "model.gat.heads": (2,)},
    )

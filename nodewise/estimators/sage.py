"""GraphSAGE: H' = ReLU(mean(neighbours' H) W + b + H R). Hamilton et al. (2017), arXiv:1706.02216.

H R is already a learned skip connection, so `skip` adds H itself, between layers of equal width.
"""

from typing import cast

from scipy import sparse
from torch import Tensor

from nodewise.config.search import STANDARD_INPUT_SETTINGS
from nodewise.estimators.network import NETWORK_KEYS, SAMPLING_KEYS, SIZE_KEYS, NetworkEstimator
from nodewise.estimators.stack import Stack, StackLayer, get_input_block, make_stack_search_space
from nodewise.features.adjacency import normalize_adjacency
from nodewise.nn.blocks import Block, PrecomputedBlock
from nodewise.nn.linear import Linear
from nodewise.nn.network import NetworkGraph
from nodewise.nn.sparse import TorchMatrix


class SAGELayer(StackLayer):
    """mean(neighbours' H) W + b + H R, plus H if `is_residual`."""

    root: Linear

    def __init__(self, input_width: int, output_width: int, is_residual: bool) -> None:
        super().__init__()
        self.linear, self.is_residual = Linear(input_width, output_width), is_residual

    def forward(self, h: TorchMatrix, block: Block | PrecomputedBlock) -> Tensor:
        target_rows = block.select_targets(h)
        output = self.linear(h, block.adjacency) + self.root(target_rows)
        return output + cast(Tensor, target_rows) if self.is_residual else output


class SAGE(Stack):
    always_has_root = True

    @classmethod
    def build_adjacency(cls, graph: NetworkGraph) -> sparse.csr_array:
        return normalize_adjacency(graph.adjacency, "row")

    def make_layer(self, index: int, input_width: int, output_width: int) -> SAGELayer:
        is_residual = self.settings.sage.skip and index > 0 and input_width == output_width
        return SAGELayer(input_width, output_width, is_residual)

    def forward_stem(self, features: list[TorchMatrix], blocks: list[Block]) -> Tensor:
        return self.layers[0](self.input_dropout(features[0]), get_input_block(features, blocks))

    def forward_head(self, h: Tensor, blocks: list[Block]) -> tuple[Tensor, Tensor]:
        hidden = h
        for norm, layer, block in self.iterate_head_layers(blocks):
            hidden = norm(h).relu()
            h = layer(self.dropout(hidden), block)
        return h, hidden


class SAGEEstimator(NetworkEstimator):
    network_class = SAGE
    param_keys = (*SIZE_KEYS, *NETWORK_KEYS, *SAMPLING_KEYS)
    search_space = make_stack_search_space("sage", STANDARD_INPUT_SETTINGS)

"""GCN: H' = ReLU(Â H W + b). Kipf and Welling (2017), arXiv:1609.02907."""

from scipy import sparse
from torch import Tensor

from nodewise.config.search import STANDARD_INPUT_SETTINGS
from nodewise.estimators.network import (
    ADJACENCY_KEYS,
    NETWORK_KEYS,
    SAMPLING_KEYS,
    SIZE_KEYS,
    NetworkEstimator,
)
from nodewise.estimators.stack import Stack, StackLayer, get_input_block, make_stack_search_space
from nodewise.nn.blocks import Block, PrecomputedBlock
from nodewise.nn.linear import Linear
from nodewise.nn.network import NetworkGraph, WeightDecays
from nodewise.nn.sparse import TorchMatrix


class GCNLayer(StackLayer):
    """Â H W + b, plus H R under `skip`."""

    def __init__(self, input_width: int, output_width: int, bias: bool) -> None:
        super().__init__()
        self.linear = Linear(input_width, output_width, bias)

    def forward(self, h: TorchMatrix, block: Block | PrecomputedBlock) -> Tensor:
        output = self.linear(h, block.adjacency)
        return output + self.root(block.select_targets(h)) if self.root else output


class GCN(Stack):
    @classmethod
    def build_adjacency(cls, graph: NetworkGraph) -> sparse.csr_array:
        return graph.normalized_adjacency

    def make_layer(self, index: int, input_width: int, output_width: int) -> GCNLayer:
        return GCNLayer(input_width, output_width, self.settings.gcn.bias)

    def forward_stem(self, features: list[TorchMatrix], blocks: list[Block]) -> Tensor:
        return self.layers[0](self.input_dropout(features[0]), get_input_block(features, blocks))

    def forward_head(self, h: Tensor, blocks: list[Block]) -> tuple[Tensor, Tensor]:
        hidden = h
        for norm, layer, block in self.iterate_head_layers(blocks):
            hidden = norm(h).relu()
            h = layer(self.dropout(hidden), block)
        return h, hidden

    def list_weight_decays(self) -> WeightDecays:
        if self.settings.gcn.decay == "all":
            return []
        return [([p for name, p in self.named_parameters() if not name.startswith("layers.0.")], 0)]


class GCNEstimator(NetworkEstimator):
    network_class = GCN
    param_keys = (*SIZE_KEYS, *NETWORK_KEYS, *ADJACENCY_KEYS, *SAMPLING_KEYS)
    search_space = make_stack_search_space(
        "gcn", {**STANDARD_INPUT_SETTINGS, "model.hidden": 16, "model.gcn.decay": "first"}
    )

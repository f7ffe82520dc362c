"""MixHop: H' = ReLU(H W_0 | Â H W_1 | Â² H W_2), and then a linear layer.

Abu-El-Haija et al. (2019), arXiv:1905.00067, in the form of Lim et al. (2021): each power is
`model.hidden` wide, and in the last layer as wide as the classes.
"""

import torch
from torch import Tensor, nn

from nodewise.config.models import ModelSettings
from nodewise.config.search import make_network_search_space
from nodewise.data.features import Sizes
from nodewise.estimators.network import ADJACENCY_KEYS, NETWORK_KEYS, SIZE_KEYS, NetworkEstimator
from nodewise.nn.blocks import Block
from nodewise.nn.layers import make_norm_layer
from nodewise.nn.linear import Linear
from nodewise.nn.network import Network, NetworkGraph, NetworkInputs
from nodewise.nn.sparse import TorchMatrix


class MixHopLayer(nn.Module):
    """(H W_0 | Â H W_1 | ... | Â^hop_count H W_hop_count) + b. It takes `hop_count` blocks."""

    def __init__(self, input_width: int, term_width: int, hop_count: int) -> None:
        super().__init__()
        self.terms = nn.ModuleList(
            Linear(input_width, term_width, bias=False) for _ in range(hop_count + 1)
        )
        self.bias = nn.Parameter(torch.zeros((hop_count + 1) * term_width))
        self.input_width, self.term_width = input_width, term_width

    def forward(self, h: TorchMatrix, blocks: list[Block]) -> Tensor:
        first_term, *later_terms = self.terms
        outputs, width = [first_term(h)], self.term_width
        if isinstance(h, Tensor) and self.input_width <= width:  # propagate the narrower matrix
            for term, block in zip(later_terms, blocks, strict=True):
                h = block.adjacency @ h
                outputs = [*map(block.select_targets, outputs), term(h)]
        else:
            pending = torch.cat([term(h) for term in later_terms], 1)
            for block in blocks:
                aggregated = block.adjacency @ pending
                output, pending = aggregated.split([width, aggregated.shape[1] - width], 1)
                outputs = [*map(block.select_targets, outputs), output]
        return torch.cat(outputs, 1) + self.bias


class MixHop(Network):
    @classmethod
    def build_inputs(cls, graph: NetworkGraph, settings: ModelSettings) -> NetworkInputs:
        options = settings.mixhop
        return NetworkInputs(
            [graph.features],
            [graph.normalized_adjacency],
            stem_hops=options.hops,
            head_hops=options.hops * (settings.layers - 1),
            needs_whole_graph=options.norm == "batch",
        )

    @classmethod
    def estimate_peak_floats(cls, settings: ModelSettings, sizes: Sizes) -> float:
        return super().estimate_peak_floats(settings, sizes) * (1 + settings.mixhop.hops)

    def __init__(self, settings: ModelSettings, inputs: NetworkInputs, output_width: int) -> None:
        super().__init__(settings, inputs, output_width)
        options, hidden_layer_count = settings.mixhop, settings.layers - 1
        concatenated_width = (options.hops + 1) * settings.hidden
        input_widths = [inputs.feature_count, *[concatenated_width] * hidden_layer_count]
        term_widths = [*[settings.hidden] * hidden_layer_count, output_width]
        self.layers = nn.ModuleList(
            MixHopLayer(input_width, term_width, options.hops)
            for input_width, term_width in zip(input_widths, term_widths, strict=True)
        )
        self.norms = nn.ModuleList(
            make_norm_layer(options.norm, concatenated_width) for _ in range(hidden_layer_count)
        )
        self.output_layer = Linear((options.hops + 1) * output_width, output_width)

    def forward_stem(self, features: list[TorchMatrix], blocks: list[Block]) -> Tensor:
        return self.layers[0](self.input_dropout(features[0]), blocks)

    def forward_head(self, h: Tensor, blocks: list[Block]) -> tuple[Tensor, Tensor]:
        hop_count, (_, *later_layers) = self.settings.mixhop.hops, self.layers
        for index, (norm, layer) in enumerate(zip(self.norms, later_layers, strict=True)):
            layer_blocks = blocks[index * hop_count : (index + 1) * hop_count]
            h = layer(self.dropout(norm(h).relu()), layer_blocks)
        return self.output_layer(h), h


class MixHopEstimator(NetworkEstimator):
    network_class = MixHop
    param_keys = (*SIZE_KEYS, *NETWORK_KEYS, *ADJACENCY_KEYS)
    search_space = make_network_search_space(
        {"model.layers": (2, 3), "model.hidden": (8, 16, 32, 64)},
        {
            "model.hidden": 32,
            "model.mixhop.norm": "batch",
            "train.optimizer": "adamw",
            "train.weight_decay": 1e-3,
        },
        large_graph_choices={"model.layers": (2,), "model.hidden": (8, 16)},
    )

"""The construction, inputs and search space that GCN, GraphSAGE and GAT share.

With `skip`, `norm` and `linear_head`, each of them is the tuned network of Luo et al. (2024).
"""

from collections.abc import Iterator, Mapping
from itertools import zip_longest
from typing import Any, ClassVar

import numpy as np
from scipy import sparse
from torch import nn

from nodewise.config.models import ModelSettings, StackSettings
from nodewise.config.search import SearchSpace, make_network_search_space
from nodewise.nn.blocks import Block, PrecomputedBlock
from nodewise.nn.layers import list_layer_shapes, make_norm_layer
from nodewise.nn.linear import Linear
from nodewise.nn.network import Network, NetworkGraph, NetworkInputs
from nodewise.nn.sparse import TorchMatrix, propagate_features


class StackLayer(nn.Module):
    """A graph convolution, called as `layer(h, block)`."""

    def __init__(self) -> None:
        super().__init__()
        self.root: Linear | None = None  # R in the term H R for the node itself, set by `Stack`


class Stack(Network):
    """Builds `model.layers` layers, a norm for each hidden layer, and the optional linear head."""

    is_linear: ClassVar[bool] = True  # whether a layer aggregates as A H, so A X is constant
    always_has_root: ClassVar[bool] = False  # whether layers have a `root` even without `skip`

    @classmethod
    def build_adjacency(cls, graph: NetworkGraph) -> sparse.csr_array:
        """The matrix over which every layer aggregates."""
        raise NotImplementedError

    def make_layer(self, index: int, input_width: int, output_width: int) -> StackLayer:
        raise NotImplementedError

    def __init__(self, settings: ModelSettings, inputs: NetworkInputs, output_width: int) -> None:
        super().__init__(settings, inputs, output_width)
        options, width = _get_stack_settings(settings), settings.hidden
        self.hidden_layer_count = settings.layers - (not options.linear_head)
        last_width = width if options.linear_head else output_width
        shapes = list_layer_shapes(inputs.feature_count, width, last_width, settings.layers)
        # The order of construction determines the initial weights that a seed gives.
        layers = [self.make_layer(index, *shape) for index, shape in enumerate(shapes)]
        if options.skip or self.always_has_root:
            for layer, shape in zip(layers, shapes, strict=True):
                layer.root = Linear(*shape, bias=False)
        self.layers = nn.ModuleList(layers)
        self.norms = nn.ModuleList(
            make_norm_layer(options.norm, width) for _ in range(self.hidden_layer_count)
        )
        self.linear_head = Linear(width, output_width) if options.linear_head else None
        self._head_layers = [*layers[1:], *filter(None, [self.linear_head])]

    def iterate_head_layers(
        self, blocks: list[Block]
    ) -> Iterator[tuple[nn.Module, nn.Module, Block | None]]:
        """(preceding norm, layer, block) after the first layer. `linear_head` has block None."""
        return zip_longest(self.norms, self._head_layers, blocks)

    @classmethod
    def build_inputs(cls, graph: NetworkGraph, settings: ModelSettings) -> NetworkInputs:
        options, x = _get_stack_settings(settings), graph.features
        adjacency, features, stem_hops = cls.build_adjacency(graph), [x], 1
        if cls.is_linear and isinstance(x, np.ndarray) and not settings.input_dropout:
            root_features = [x] if options.skip or cls.always_has_root else []
            features, stem_hops = [propagate_features(adjacency, x), *root_features], 0
        return NetworkInputs(
            features,
            [adjacency],
            stem_hops,
            head_hops=settings.layers - 1,
            needs_whole_graph=options.norm == "batch",
        )

    @classmethod
    def build_sampled_inputs(cls, graph: NetworkGraph, settings: ModelSettings) -> NetworkInputs:
        adjacency, head_hops = cls.build_adjacency(graph), settings.layers - 1
        return NetworkInputs([graph.features], [adjacency], stem_hops=1, head_hops=head_hops)


def get_input_block(features: list[TorchMatrix], blocks: list[Block]) -> Block | PrecomputedBlock:
    """The first layer's block. If `blocks` is empty, `features` is A X and, for a root, X."""
    return blocks[0] if blocks else PrecomputedBlock(features[-1])


def _get_stack_settings(settings: ModelSettings) -> StackSettings:
    return getattr(settings, settings.name)


def make_stack_search_space(
    name: str,
    published_settings: Mapping[str, Any],
    large_graph_choices: Mapping[str, tuple[Any, ...]] | None = None,
) -> SearchSpace:
    """The search space of the model `name`, whose first trial is `published_settings`."""
    residual_settings = {
        f"model.{name}.skip": True,
        f"model.{name}.norm": "batch",
        f"model.{name}.linear_head": True,
        "model.layers": 4,
    }
    # Luo et al.'s settings for Squirrel, Minesweeper and Chameleon, made smaller for a CPU.
    tuned_settings = (
        {**residual_settings, "model.hidden": 128, "model.dropout": 0.7},
        {**residual_settings, "model.dropout": 0.2, "train.weight_decay": 0.0},
        {f"model.{name}.linear_head": True, "model.layers": 5, "model.hidden": 128}
        | {"model.dropout": 0.2, "train.lr": 0.005, "train.weight_decay": 1e-3},
    )
    return make_network_search_space(
        {"model.layers": (1, 2, 3)},
        published_settings,
        *tuned_settings,
        large_graph_choices={"model.layers": (2, 3), **(large_graph_choices or {})},
    )

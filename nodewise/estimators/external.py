"""Adapts a PyG-style module, `pyg:<Class>` or the user's `module:Class`, to the training loop."""

import inspect
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from nodewise.config.models import ModelSettings
from nodewise.config.search import make_network_search_space
from nodewise.data.features import Sizes
from nodewise.data.matrices import to_dense
from nodewise.errors import UserError, suggest_name
from nodewise.estimators.network import OPTIMIZER_KEYS, NetworkEstimator
from nodewise.nn.blocks import Block
from nodewise.nn.network import Network, NetworkGraph, NetworkInputs
from nodewise.nn.sparse import TorchMatrix
from nodewise.paths import CUSTOM_MODELS

PYG_MODEL_NAMES = ("GCN", "GraphSAGE", "GAT", "GIN")
REQUIRED_ARGUMENTS = {"in_channels", "out_channels"}
# The optional arguments of a module's constructor, with the key in `model` that gives each.
SETTING_BY_ARGUMENT = {"hidden_channels": "hidden", "num_layers": "layers", "dropout": "dropout"}


class ExternalNetwork(Network):
    can_be_replayed = False

    @classmethod
    def build_inputs(cls, graph: NetworkGraph, settings: ModelSettings) -> NetworkInputs:
        # These modules add self loops and normalise the adjacency themselves.
        features = [to_dense(graph.features)]
        return NetworkInputs(features, [graph.adjacency], head_hops=1, needs_whole_graph=True)

    @classmethod
    def estimate_peak_floats(cls, settings: ModelSettings, sizes: Sizes) -> float:
        message_floats = 3 * sizes.edge_count * settings.hidden
        feature_floats = sizes.node_count * sizes.feature_count
        return super().estimate_peak_floats(settings, sizes) + message_floats + feature_floats

    def __init__(self, settings: ModelSettings, inputs: NetworkInputs, output_width: int) -> None:
        super().__init__(settings, inputs, output_width)
        module_class = _import_module_class(settings.name)
        arguments = {
            argument: getattr(settings, SETTING_BY_ARGUMENT[argument])
            for argument in _list_optional_arguments(module_class)
        }
        self.module = module_class(
            in_channels=inputs.feature_count, out_channels=output_width, **arguments
        )
        self.takes_edge_weight = "edge_weight" in inspect.signature(self.module.forward).parameters
        self.edge_index: Tensor | None = None
        self.last_layer_input: Any = None
        for layer in self.module.modules():
            if list(layer.parameters(recurse=False)):
                layer.register_forward_pre_hook(self._store_layer_input)

    def forward_stem(self, features: list[TorchMatrix], blocks: list[Block]) -> Tensor:
        assert isinstance(features[0], Tensor)
        return self.input_dropout(features[0])

    def forward_head(self, h: Tensor, blocks: list[Block]) -> tuple[Tensor, Tensor]:
        adjacency = blocks[0].adjacency
        if self.edge_index is None:
            targets = torch.repeat_interleave(adjacency.pattern.offsets.diff())
            self.edge_index = torch.stack([adjacency.pattern.columns, targets]).long()
        keywords = {"edge_weight": adjacency.values} if self.takes_edge_weight else {}
        logits = self.module.train(self.training)(h, self.edge_index, **keywords)
        # The last layer's input is the embedding, if it has a row for each node.
        hidden = self.last_layer_input
        is_matrix = isinstance(hidden, Tensor) and hidden.dim() == 2
        return logits, hidden if is_matrix and len(hidden) == len(logits) else logits

    def _store_layer_input(self, _: nn.Module, arguments: tuple[Any, ...]) -> None:
        # Module.__setattr__ would register an input that is a Parameter as a weight.
        vars(self)["last_layer_input"] = arguments[0] if arguments else None


def _list_optional_arguments(module_class: type[nn.Module]) -> list[str]:
    parameters = inspect.signature(module_class).parameters
    return [argument for argument in SETTING_BY_ARGUMENT if argument in parameters]


def _import_module_class(model_name: str) -> type[nn.Module]:
    """The class that `model_name` identifies, as `pyg:<Class>` or `module:Class`."""
    module_name, class_name = model_name.split(":")
    error_prefix = f"params.yaml: model.name is {model_name}, but"
    if module_name == "pyg":
        if class_name not in PYG_MODEL_NAMES:
            suggestion = suggest_name(class_name, PYG_MODEL_NAMES)
            raise UserError(f"{error_prefix} that is not a supported PyG model. {suggestion}")
        return getattr(import_module("torch_geometric.nn.models"), class_name)

    package = module_name.split(".")[0]
    is_in_project_root = Path(f"{package}.py").exists() or Path(package, "__init__.py").exists()
    if package != CUSTOM_MODELS.name and is_in_project_root:
        raise UserError(
            f"{error_prefix} DVC detects edits only in {CUSTOM_MODELS}/. Move {package} there."
        )
    if str(CUSTOM_MODELS.resolve()) not in sys.path:
        sys.path.append(str(CUSTOM_MODELS.resolve()))
    try:
        module_class = getattr(import_module(module_name), class_name)
    except (ImportError, AttributeError) as error:
        message = f"{error_prefix} {error}. Your own models go in {CUSTOM_MODELS}/."
        raise UserError(message) from None
    is_module = isinstance(module_class, type) and issubclass(module_class, nn.Module)
    if not is_module or not REQUIRED_ARGUMENTS.issubset(inspect.signature(module_class).parameters):
        raise UserError(
            f"{error_prefix} that is not a torch Module with in_channels and out_channels."
        )
    return module_class


class ExternalEstimator(NetworkEstimator):
    network_class = ExternalNetwork
    # The search skips the keys that the module does not take.
    search_space = make_network_search_space({"model.layers": (2, 3)})

    def get_param_keys(self) -> tuple[str, ...]:
        arguments = _list_optional_arguments(_import_module_class(self.name))
        keys = (f"model.{SETTING_BY_ARGUMENT[argument]}" for argument in arguments)
        return (*super().get_param_keys(), *keys, "model.input_dropout", *OPTIMIZER_KEYS)

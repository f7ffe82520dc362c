"""Several runs' networks as one, whose weights are stacked on a run axis."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from typing import Any

import torch
from torch import Tensor, nn

from nodewise.nn.batched.masks import MaskStream
from nodewise.nn.dropout import Dropout
from nodewise.nn.network import Network


class NetworkBatch:
    """`models` have one structure, and stay on the CPU. `seeds` determine their dropout masks."""

    def __init__(
        self, models: Sequence[Network], seeds: Sequence[int], device: torch.device
    ) -> None:
        self.models, self.template = models, deepcopy(models[0])
        states = [model.state_dict() for model in models]
        self.weights = {
            name: torch.stack([state[name] for state in states]).to(device) for name in states[0]
        }
        for name, _ in self.template.named_parameters():
            self.weights[name].requires_grad_()
        self.mask_stream = MaskStream(seeds, device)
        for module in self.template.modules():
            if isinstance(module, Dropout):
                module.mask_stream = self.mask_stream

    def map_runs(self, function: Callable[..., Any], *arguments: Tensor | None) -> Any:
        """`function(model, *arguments)` for every run. Tensors have the runs on axis 0."""

        def call_once(weights: dict[str, Tensor], key: Tensor, *run_arguments: Any) -> Any:
            self.mask_stream.batched_key = key
            return torch.func.functional_call(caller, weights, run_arguments)

        caller = _Caller(self.template, function)
        weights = {f"model.{name}": tensor for name, tensor in self.weights.items()}
        axes = (0, 0, *(None if argument is None else 0 for argument in arguments))
        return torch.vmap(call_once, axes)(weights, self.mask_stream.keys, *arguments)

    def update_models(self) -> None:
        """Copy each run's weights into its own model."""
        weights = {name: tensor.detach().cpu() for name, tensor in self.weights.items()}
        for index, model in enumerate(self.models):
            model.load_state_dict({name: tensor[index] for name, tensor in weights.items()})


class _Caller(nn.Module):
    """`functional_call` substitutes weights only during a module's `forward`."""

    def __init__(self, model: Network, function: Callable[..., Any]) -> None:
        super().__init__()
        self.model, self.function = model, function

    def forward(self, *arguments: Any) -> Any:
        return self.function(self.model, *arguments)

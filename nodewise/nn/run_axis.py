"""How an operator of ours takes a whole batch of runs under `torch.vmap`.

A model is written for one run. In a batch its tensors are stored as (rows, runs, ...), so that a
sparse product reads each edge once for all runs, and each neighbour as one contiguous row.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor


def is_batched(tensor: Tensor) -> bool:
    """Whether `torch.vmap` hides a run axis in `tensor`."""
    return torch.func.debug_unwrap(tensor, recurse=False) is not tensor


def over_runs(function: Callable[..., Tensor]) -> Callable[..., Tensor]:
    """Decorate `function` to be called under `torch.vmap`, with at least one batched argument.

    It receives and returns tensors with the runs on axis 1, where autograd works as usual. In a
    tensor that all runs share, that axis has size 1.
    """

    class Rule(torch.autograd.Function):
        @staticmethod
        def setup_context(*_: Any) -> None:
            """Required by torch.vmap, which calls `vmap` in place of `forward`."""

        @staticmethod
        def vmap(_: Any, axes: tuple[Any, ...], *arguments: Any) -> tuple[Tensor, int]:
            return function(*map(_move_run_axis, arguments, axes)), 1

    return Rule.apply


def _move_run_axis(argument: Any, axis: int | None) -> Any:
    if not isinstance(argument, Tensor):
        return argument
    return argument.unsqueeze(1) if axis is None else argument.movedim(axis, 1)


def select_rows(rows: Tensor, indices: Tensor) -> Tensor:
    """`rows[indices]`, for `indices` that all runs share."""
    return _select_run_rows(rows, indices) if is_batched(rows) else rows.index_select(0, indices)


@over_runs
def _select_run_rows(rows: Tensor, indices: Tensor) -> Tensor:
    return rows.index_select(0, indices.squeeze(1))

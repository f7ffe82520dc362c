"""Repeats a function's kernel calls on the same memory, without its Python code and autograd.

On a small graph those two take as long as the kernels. This is a CUDA graph's method, on a CPU.
"""

from collections.abc import Callable, Iterator
from contextvars import ContextVar
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor

Result = TypeVar("Result")
_recorded_calls: ContextVar[list[Callable[[], object]]] = ContextVar("recorded_calls")


def make_replaying_function(function: Callable[[], Result]) -> Callable[[], Result]:
    """A function that records `function` on its first call and replays it on later calls.

    The kernels and shapes of `function` must not vary, and each result may overwrite the previous
    one. Where torch does not support recording, `function` itself is returned.
    """
    try:
        from nodewise.nn.recorder import KernelRecorder
    except (ImportError, AttributeError):
        return function

    def iterate_results() -> Iterator[Result]:
        calls: list[Callable[[], object]] = []
        token = _recorded_calls.set(calls)
        try:
            with KernelRecorder(calls):
                result = function()
        finally:
            _recorded_calls.reset(token)
        while True:
            yield result
            with torch.inference_mode():
                for call in calls:
                    call()

    return iterate_results().__next__


def draw_random_tensor(draw_array: Callable[[], np.ndarray]) -> Tensor:
    """The result of `draw_array()` as a tensor, which each replay refills with a new draw."""
    array = draw_array()
    _recorded_calls.get([]).append(lambda: np.copyto(array, draw_array()))
    return torch.from_numpy(array)

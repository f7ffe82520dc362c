"""Repeat a function as one CUDA graph, without its Python and its separate kernel launches."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import TypeVar

import torch

Result = TypeVar("Result")


@cache
def _get_capture_stream() -> torch.cuda.Stream:
    """One for the process, since cuBLAS keeps a workspace for each stream."""
    return torch.cuda.Stream()


@contextmanager
def use_capture_stream(device: torch.device) -> Iterator[None]:
    """The default stream cannot be captured, and autograd stays on the stream of a first call."""
    if device.type != "cuda":
        yield
        return
    torch.cuda.synchronize()
    with torch.cuda.stream(_get_capture_stream()):
        yield
    torch.cuda.synchronize()


def repeat_calls(function: Callable[[], Result], device: torch.device) -> Iterator[Result]:
    """Yield `function()` without end, inside `use_capture_stream`.

    Its kernels and shapes must not vary, and each result may overwrite the last. The first call is
    an ordinary one, which compiles kernels and fills caches.
    """
    yield function()
    while device.type != "cuda":
        yield function()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph, stream=_get_capture_stream()):
        result = function()
    while True:
        graph.replay()
        yield result

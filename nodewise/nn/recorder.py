"""Records kernel calls for `nodewise.nn.replay`, through the private API of torch's dispatcher.

Importing this module raises ImportError or AttributeError on a torch that lacks that API.
"""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode

TO_COPY = torch.ops.aten._to_copy.default
EMBEDDING_BAG = torch.ops.aten._embedding_bag_forward_only.default
if not all(hasattr(TO_COPY, name) for name in ("_op", "_schema")):
    raise ImportError(f"Operators of torch {torch.__version__} have no _op or _schema.")


class KernelRecorder(TorchDispatchMode):
    """While active, it appends to `calls` a function that repeats each kernel call in place."""

    def __init__(self, calls: list[Callable[[], object]]) -> None:
        super().__init__()
        self.calls = calls

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        return False  # True imports torch's compiler, which takes a second

    def __torch_dispatch__(self, op: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        call = partial(op._op, *args, **(kwargs or {}))
        result = call()
        if op._schema.is_mutable:
            self.calls.append(call)
        elif not op.is_view:
            self.calls.append(_redirect_output(op, call, result))
        return result


def _redirect_output(op: Any, call: partial[Any], result: Any) -> Callable[[], object]:
    """A function that repeats `call` of `op` and writes its output into `result`."""
    # Aliases, because autograd copies a gradient that has any other reference.
    results = result if isinstance(result, tuple) else [result]
    outputs = [tensor.detach() for tensor in results if tensor is not None]
    if len(outputs) < len(results):  # a backward kernel that skips some gradients
        return lambda: list(map(torch.Tensor.copy_, outputs, (t for t in call() if t is not None)))
    if op is TO_COPY:
        return partial(outputs[0].copy_, call.args[0])
    if op is EMBEDDING_BAG:  # its other three outputs serve only its own backward pass
        return lambda: outputs[0].copy_(call()[0])
    if out_overload := _find_out_overload(op):
        names = [argument.name for argument in out_overload._schema.arguments if argument.is_out]
        destinations = dict(zip(names, outputs, strict=True))
        return partial(out_overload._op, *call.args, **call.keywords, **destinations)
    return lambda: outputs[0].copy_(call())


@cache
def _find_out_overload(op: Any) -> Any:
    """The overload that has the inputs of `op` and writes to `out` arguments, or None."""

    def list_inputs(overload: Any) -> list[tuple[str, str]]:
        return [(a.name, str(a.type)) for a in overload._schema.arguments if not a.is_out]

    for name in op.overloadpacket.overloads():
        overload = getattr(op.overloadpacket, name)
        has_out_arguments = any(argument.is_out for argument in overload._schema.arguments)
        if has_out_arguments and list_inputs(overload) == list_inputs(op):
            return overload
    return None

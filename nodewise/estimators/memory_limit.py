"""Refuses settings that exceed the memory limit, before anything is allocated."""

from collections.abc import Iterable
from typing import Any

from nodewise.config.keys import format_assignments
from nodewise.config.schema import Params
from nodewise.errors import UserError
from nodewise.estimators import make_estimator
from nodewise.estimators.fitting import FitInputs
from nodewise.runtime.memory import PROCESS_BYTES, get_memory_limit

SUGGESTED_BATCH_SIZE = 1024
SUGGESTED_WIDTHS = (512, 256, 128, 64, 32, 16, 8)
Remedies = Iterable[list[dict[str, Any]]]  # each is a list of increasingly strong changes


def check_memory_limit(inputs: FitInputs, params: Params, suggests_remedies: bool) -> None:
    """Raise UserError if one run at `params` would not fit this machine.

    With `suggests_remedies`, the message names settings that would fit.
    """

    def estimate_bytes(changes: dict[str, Any]) -> float:
        plan = inputs.plan_execution(make_estimator(params.with_values(changes)))
        return sum(plan.memory) + PROCESS_BYTES

    limit, remedies = get_memory_limit(), []
    if estimate_bytes({}) <= limit:
        return
    for candidates in _iterate_remedies(params) if suggests_remedies else ():
        if changes := next((each for each in candidates if estimate_bytes(each) <= limit), None):
            remedies.append(format_assignments(changes))
    advice = f"Any of these would fit: {'; '.join(remedies[:3])}. " if remedies else ""
    raise UserError(
        f"{params.model.name} needs about {estimate_bytes({}) / 1e9:.1f} GB on this graph, and "
        f"there are {limit / 1e9:.1f} GB. {advice}To raise the limit, set NODEWISE_MEMORY."
    )


def _iterate_remedies(params: Params) -> Remedies:
    read_keys, hidden = make_estimator(params).get_param_keys(), params.model.hidden
    smaller_widths = [{"model.hidden": width} for width in SUGGESTED_WIDTHS if width < hidden]
    sampling: dict[str, Any] = {"train.batch_size": SUGGESTED_BATCH_SIZE}
    if params.train.trace:
        yield [{"train.trace": False}]
    if "train.batch_size" in read_keys:
        yield [sampling]
    if "model.hidden" in read_keys:
        yield smaller_widths
    yield [{"runs.count": 1}]
    sampling |= {"model.name": "gcn"} if "train.batch_size" not in read_keys else {}
    yield [sampling | change | {"runs.count": 1} for change in ({}, *smaller_widths)]

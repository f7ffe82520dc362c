"""The implementations of `nodewise.data.task.Task`. They import no torch."""

from typing import Any

from nodewise.data.task import Task
from nodewise.tasks.classification import Classification
from nodewise.tasks.regression import Regression

TASKS: dict[str, type[Task]] = {task.name: task for task in (Classification, Regression)}


def restore_task(state: dict[str, Any]) -> Task:
    """The inverse of `Task.get_state`."""
    fields: dict[str, Any] = state | {"output_names": tuple(state["output_names"])}
    return TASKS[fields.pop("name")](**fields)

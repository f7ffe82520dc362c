"""Selects the task, and reads the label column in its encoding."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa

from nodewise.data.task import Task
from nodewise.errors import UserError, format_list
from nodewise.io.reader.context import ReadContext
from nodewise.io.tables import labels, numeric_labels
from nodewise.io.tables.table import Table
from nodewise.tasks.classification import UNLABELLED, Classification
from nodewise.tasks.regression import Regression

MAX_PLAIN_CLASS_COUNT = 20  # more numeric classes may be a measurement


def read_labels(context: ReadContext, nodes: Table, name: str) -> tuple[np.ndarray, Task]:
    """Return each row's label value and the task. New nodes' labels are optional and unchecked."""
    if not context.training and pa.types.is_large_list(nodes.columns[name].type):
        raise UserError(
            f"{nodes.name}: the label column {name!r} has lists, but a node cannot have several "
            "labels. Give one class for each node, or name another column with --label."
        )
    return READER_BY_TASK[context.spec.task](context, nodes, name)


def make_blank_labels(nodes: Table) -> tuple[np.ndarray, Task]:
    return np.full(len(nodes), UNLABELLED, np.int32), Classification(())


def _read_classes(context: ReadContext, nodes: Table, name: str) -> tuple[np.ndarray, Task]:
    """Without a task, it reads numbers instead if the column cannot be classes but is measured."""
    spec, positive_class = context.spec, ""
    cells = nodes.get_text(name) if name else pa.repeat("", len(nodes))
    values, classes = labels.encode_labels(cells, spec.missing)
    is_inferred, class_names = spec.task == "auto", pa.array(classes, pa.string())
    if not context.training:
        if (
            is_inferred
            and labels.has_too_many_classes(values, classes)
            and numeric_labels.is_measurement(name, cells.filter(values != UNLABELLED).unique())
        ):
            result = _read_numbers(context, nodes, name)
            context.report_lines.append("  task regression, since the label is a measurement")
            return result
        labels.check_classes(nodes, name, spec, values, classes)
        positive_class = labels.match_positive_class(spec.positive_class, classes)
    if classes:
        context.report_lines.append(
            f"  label {name!r}: {len(classes)} classes ({format_list(classes, 8)}), "
            f"{np.count_nonzero(values == UNLABELLED):,} nodes unlabelled"
        )
    may_be_measured = len(classes) > MAX_PLAIN_CLASS_COUNT or labels.count_fractions(classes)
    if is_inferred and may_be_measured and numeric_labels.is_numeric(class_names):
        context.report_lines.append("  to predict it as a number instead, add --task regression")
    if positive_class:
        positive_count = np.count_nonzero(values == classes.index(positive_class))
        context.report_lines.append(
            f"  positive class {positive_class!r}: {positive_count:,} nodes"
        )
    return values, Classification(tuple(classes), spec.metric, positive_class)


def _read_numbers(context: ReadContext, nodes: Table, name: str) -> tuple[np.ndarray, Task]:
    spec, values = context.spec, np.full(len(nodes), np.nan)
    if name:
        values = numeric_labels.parse_numeric_labels(nodes, name, spec)
    if not context.training:
        if spec.positive_class:
            raise UserError(
                f"--positive-class names a class, but the label {name!r} is read as a number for "
                "regression. Leave it out, or use --task classification."
            )
        numeric_labels.check_numeric_labels(nodes, name, spec, values)
    if len(known := values[~np.isnan(values)]):
        context.report_lines.append(
            f"  label {name!r}: numbers from {known.min():g} to {known.max():g}, median "
            f"{np.median(known):g}, {len(values) - len(known):,} nodes unlabelled"
        )
    return values, Regression((name,), spec.metric)


READER_BY_TASK: dict[str, Callable[[ReadContext, Table, str], tuple[np.ndarray, Task]]] = {
    "auto": _read_classes,
    "classification": _read_classes,
    "regression": _read_numbers,
}

"""Properties of the data that make a test score misleading. No check reads a test label."""

from typing import Any

from scipy import sparse

from nodewise.data.dataset import Dataset
from nodewise.data.features import FeatureMatrix
from nodewise.evaluation.audit.duplicates import (
    describe_groups,
    find_equal_rows,
    find_separated_groups,
)
from nodewise.evaluation.audit.shift import detect_covariate_shift
from nodewise.evaluation.task_modules import import_task_module

FINDING_ORDER = ("leak", "shift", "tiny_class", "outliers", "duplicates", "groups", "heterophily")


def audit_data(
    dataset: Dataset, simple_graph: sparse.csr_array, table: Any, columns: FeatureMatrix
) -> list[dict[str, str]]:
    """The findings, each with a `kind` and a `message`.

    Args:
        dataset: The prepared data set.
        simple_graph: Its adjacency matrix: symmetric, unweighted and without self loops.
        table: The source's typed columns as a pyarrow Table, or None.
        columns: The features that encode `table`, or the source's vectors.
    """
    if table is not None and not table.num_columns:
        table = None
    messages_by_kind = {
        "shift": detect_covariate_shift(dataset, simple_graph, table),
        "duplicates": (
            find_separated_groups(dataset) or find_equal_rows(dataset, columns, simple_graph)
        ),
        "groups": describe_groups(dataset),
        **import_task_module(dataset.task.name, "data_audit").audit_labels(dataset, simple_graph),
    }
    if table is not None:
        from nodewise.evaluation.audit.leaks import find_leaking_columns  # which imports pyarrow

        messages_by_kind["leak"] = [
            *dataset.schema.get("excluded_columns", {}).values(),
            *find_leaking_columns(dataset, table, columns),
        ]
    return [
        {"kind": kind, "message": message}
        for kind in sorted(messages_by_kind, key=FINDING_ORDER.index)
        for message in messages_by_kind[kind]
    ]

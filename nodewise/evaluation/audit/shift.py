"""Covariate shift between the labelled nodes, which give the score, and the unlabelled nodes."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse

from nodewise.data.dataset import Dataset
from nodewise.errors import format_list

MIN_SHARE_DIFFERENCE = 0.15
MIN_Z_SCORE = 3


def detect_covariate_shift(
    dataset: Dataset, simple_graph: sparse.csr_array, table: Any
) -> list[str]:
    """A message if some property is more frequent among the unlabelled nodes.

    `table` is the source's typed columns, or None.
    """
    is_labelled = dataset.is_labelled
    labelled_count, unlabelled_count = np.count_nonzero(is_labelled), np.count_nonzero(~is_labelled)
    if not unlabelled_count:
        return []
    clauses = []
    for predicate, mask in _iterate_properties(dataset, simple_graph, table):
        count, pooled_share = mask[~is_labelled].sum(), mask.mean()
        share, labelled_share = count / unlabelled_count, mask[is_labelled].mean()
        variance = pooled_share * (1 - pooled_share) * (1 / unlabelled_count + 1 / labelled_count)
        if share - labelled_share > max(MIN_SHARE_DIFFERENCE, MIN_Z_SCORE * np.sqrt(variance)):
            clauses.append(
                f"{count:,} of the {unlabelled_count:,} unlabelled nodes ({share:.0%}) "
                f"{predicate}, against {labelled_share:.0%} of the labelled"
            )
    if not clauses:
        return []
    reasons = format_list(clauses, 8, "; ")
    return [f"The test score may not carry over to the unlabelled nodes: {reasons}."]


def _iterate_properties(
    dataset: Dataset, simple_graph: sparse.csr_array, table: Any
) -> Iterator[tuple[str, np.ndarray]]:
    """Yield a predicate for the message, and the mask of the nodes that satisfy it."""
    yield "are isolated", np.diff(simple_graph.indptr) == 0
    if table is None:
        return
    from nodewise.features.encoding import is_blank  # which imports pyarrow

    is_labelled = dataset.is_labelled
    for name, column_schema in dataset.schema["columns"].items():
        values = table[name].combine_chunks()
        is_missing = is_blank(values)
        yield f"are missing {name!r}", is_missing
        if column_schema["kind"] == "category":
            codes = values.fill_null("").dictionary_encode().indices.to_numpy()
            labelled_counts = np.bincount(codes[is_labelled], minlength=codes.max() + 1)
            is_unseen = labelled_counts[codes] - is_labelled == 0  # leaving out the node itself
            yield f"have a value of {name!r} that no labelled node has", is_unseen & ~is_missing
        elif column_schema["kind"] in ("number", "date") and (is_labelled & ~is_missing).any():
            numbers = values.to_numpy(zero_copy_only=False)
            low, high = np.quantile(numbers[is_labelled & ~is_missing], [0.01, 0.99])
            yield f"lie outside the usual range of {name!r}", (numbers < low) | (numbers > high)

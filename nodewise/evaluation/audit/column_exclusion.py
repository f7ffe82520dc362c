"""Excludes the columns that labelled nodes have values in and unlabelled nodes do not.

Such a column raises the test score, since test nodes are labelled, and is absent from the rows
that are to be predicted. Only the labels of the primary split's training and validation nodes are
read.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import bdtr

from nodewise.data.dataset import Dataset
from nodewise.data.schema import Schema
from nodewise.evaluation.audit.leaks import sample_labels
from nodewise.features.encoding import is_blank

# Each pair: for a column that leaks, and for any other.
MIN_UNLABELLED_COUNT_FOR_LEAK, MIN_UNLABELLED_COUNT = 5, 20
MAX_VALUE_RATIO_FOR_LEAK, MAX_VALUE_RATIO = 0.1, 0.02
MAX_NEAR_COPY_ERROR_RATIO = 1 / 3  # to the error of guessing
SIGNIFICANCE_LEVEL = 1e-3  # for all columns together


class _Availability(NamedTuple):
    """How many labelled and unlabelled rows there are, and how many have a value in one column."""

    labelled_value_count: int
    labelled_count: int
    unlabelled_value_count: int
    unlabelled_count: int

    def is_labelled_only(self, max_ratio: float) -> bool:
        """Whether unlabelled rows have under `max_ratio` of the labelled rows' share of values.

        The ratio of the counts must be as low, or else many unlabelled rows of another entity type
        would hide those that have the column.
        """
        compared_share = min(1, self.unlabelled_count / max(1, self.labelled_count))
        return self.unlabelled_value_count < max_ratio * compared_share * self.labelled_value_count

    def is_unlabelled_only(self, max_ratio: float) -> bool:
        return _Availability(*self[2:], *self[:2]).is_labelled_only(max_ratio)

    def compute_p_value(self) -> float:
        """The probability of so few values in unlabelled rows, if blanks are at random."""
        value_count = self.labelled_value_count + self.unlabelled_value_count
        share = value_count / (self.labelled_count + self.unlabelled_count)
        return float(bdtr(self.unlabelled_value_count, self.unlabelled_count, share))


def exclude_unavailable_columns(dataset: Dataset) -> Dataset:
    """A copy of the split, unencoded `dataset` without those columns.

    Its schema lacks them too, and has a message for each in `excluded_columns`.
    """
    elements_by_name = group_vector_elements(dataset.schema)
    if not (messages := _select_columns(dataset, elements_by_name)):
        return dataset
    elements = {element for name in messages for element in elements_by_name[name]}
    schema: Schema = {
        **dataset.schema,
        "columns": {k: v for k, v in dataset.schema["columns"].items() if k not in elements},
        "vectors": {k: v for k, v in dataset.schema["vectors"].items() if k not in messages},
        "excluded_columns": messages,
    }
    table = dataset.graph.columns.select(list(schema["columns"]))
    return replace(dataset, schema=schema).replace_graph(columns=table)


def group_vector_elements(schema: Schema) -> dict[str, list[str]]:
    """For each column of the source, its columns in `Graph.columns`. A vector has several."""
    vector_by_element = {
        f"{name}[{index}]": name
        for name, size in schema["vectors"].items()
        for index in range(size)
    }
    elements_by_name: dict[str, list[str]] = {}
    for element in schema["columns"]:
        elements_by_name.setdefault(vector_by_element.get(element, element), []).append(element)
    return elements_by_name


def _select_columns(dataset: Dataset, elements_by_name: dict[str, list[str]]) -> dict[str, str]:
    """The message for each column to exclude."""
    # A node that only edges name has no row, so its blanks say nothing about a column.
    is_labelled = dataset.is_labelled[: len(dataset) - dataset.schema.get("added_node_count", 0)]
    unlabelled_count = np.count_nonzero(~is_labelled)
    if unlabelled_count < MIN_UNLABELLED_COUNT_FOR_LEAK:
        return {}
    availabilities = {
        name: _count_values(dataset, elements, is_labelled)
        for name, elements in elements_by_name.items()
    }
    candidates = {
        name: elements_by_name[name]
        for name, availability in availabilities.items()
        if availability.is_labelled_only(MAX_VALUE_RATIO_FOR_LEAK)
        and name not in dataset.schema.get("kept_columns", [])
    }
    if not candidates:
        return {}
    significant_names = [
        name
        for name in candidates
        if availabilities[name].compute_p_value() < SIGNIFICANCE_LEVEL / len(availabilities)
    ]
    reasons = _find_leaks(dataset, candidates, significant_names)

    remaining = [each for name, each in availabilities.items() if name not in reasons]
    has_vectors = dataset.graph.vectors.shape[1] > 0
    if unlabelled_count >= MIN_UNLABELLED_COUNT and _has_shared_columns(remaining, has_vectors):
        for name in significant_names:
            if availabilities[name].is_labelled_only(MAX_VALUE_RATIO):
                reasons.setdefault(name, "it could raise the test score without helping to predict")
    return {
        name: _format_message(name, reasons[name], availabilities[name])
        for name in candidates
        if name in reasons
    }


def _count_values(dataset: Dataset, elements: list[str], is_labelled: np.ndarray) -> _Availability:
    has_value = np.zeros(len(is_labelled), bool)
    for element in elements:
        has_value |= ~is_blank(dataset.graph.columns[element].combine_chunks())[: len(has_value)]
    masks = has_value & is_labelled, is_labelled, has_value & ~is_labelled, ~is_labelled
    return _Availability(*(int(mask.sum()) for mask in masks))


def _find_leaks(
    dataset: Dataset, candidates: dict[str, list[str]], significant_names: list[str]
) -> dict[str, str]:
    """How each leaking candidate gives the label: alone, or with the other `significant_names`."""
    if not (sample := sample_labels(dataset, dataset.graph.columns)):
        return {}
    near_copy_score = 1 - MAX_NEAR_COPY_ERROR_RATIO * (1 - sample.guessing_score)
    reasons = {}
    for name, elements in candidates.items():
        score = sample.compute_score(elements)
        if score >= near_copy_score:
            reasons[name] = f"it {sample.describe_score(score)}"
        elif description := sample.describe_presence(elements[0]):
            reasons[name] = f"it {description}"
    if len(names := [name for name in significant_names if name not in reasons]) > 1:
        score = sample.compute_score([each for name in names for each in candidates[name]])
        if score >= sample.leak_threshold:
            reason = f"it is one of {len(names):,} such columns whose combination"
            reasons |= dict.fromkeys(names, f"{reason} {sample.describe_score(score)}")
    return reasons


def _has_shared_columns(availabilities: list[_Availability], has_vectors: bool) -> bool:
    """Whether at least half of the columns have values in both labelled and unlabelled rows.

    Otherwise the unlabelled rows are probably another type of entity, or placeholders, and the
    labelled rows' columns are needed for their neighbours and for new nodes.
    """
    one_sided_count = sum(
        each.is_labelled_only(MAX_VALUE_RATIO) or each.is_unlabelled_only(MAX_VALUE_RATIO)
        for each in availabilities
    )
    return 2 * one_sided_count <= len(availabilities) + has_vectors


def _format_message(name: str, reason: str, availability: _Availability) -> str:
    counts = (
        "{2:,} of the {3:,} unlabelled nodes have a value, against {0:,} of the {1:,} labelled"
    ).format(*availability)
    return (
        f"The column {name!r} is left out: {counts}, and {reason}. To use it anyway, list it under "
        "`keep_column` in source.yaml."
    )

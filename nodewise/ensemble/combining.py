"""Held-out predictions of the weighted average. Each test set has its own weights."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nodewise.data.dataset import TEST, VAL, Dataset
from nodewise.data.members import Member
from nodewise.data.predictions import Predictions, Run
from nodewise.ensemble.weights import Weighting, fit_scales

CROSS_FIT_COUNT = 5


class Combination(NamedTuple):
    predictions: Predictions  # as in `EnsembleResult`
    weightings: list[Weighting]  # by test set


def pool_splits(dataset: Dataset, splits: Sequence[int]) -> np.ndarray:
    """`EnsembleResult.splits`, for members that have the runs of `splits`."""
    pooled = dataset.splits[: len({split % dataset.test_set_count for split in splits})].copy()
    for split in splits:
        pooled[split % dataset.test_set_count, dataset.splits[split] == VAL] = VAL
    return pooled


def combine_members(pooled: Dataset, members: Sequence[Member], name: str) -> Combination:
    """Fit the weights on the validation nodes, and predict the validation and test nodes.

    Args:
        pooled: A data set with the splits of `pool_splits`. Its test labels are not read.
        members: Each test set needs at least one.
        name: The name of the resulting predictions.
    """
    test_sets = range(len(pooled.splits))
    weightings, outputs = zip(
        *(_combine_test_set(pooled, members, test_set) for test_set in test_sets), strict=True
    )
    uses_edges = any(member.uses_edges for member in members)
    runs = [Run(0, test_set) for test_set in test_sets]
    return Combination(Predictions(name, runs, list(outputs), uses_edges), list(weightings))


def _combine_test_set(
    pooled: Dataset, members: Sequence[Member], test_set: int
) -> tuple[Weighting, np.ndarray]:
    task, val = pooled.task, pooled.get_labels(VAL, test_set)

    def select_rows(nodes: np.ndarray) -> dict[str, np.ndarray]:
        return {
            member.name: member.outputs[test_set][nodes]
            for member in members
            if test_set in member.outputs
        }

    val_outputs = select_rows(val.node_indices)
    scales = fit_scales(task, val.values, val_outputs)
    weighting = Weighting.fit(task, val.values, val_outputs, scales)
    outputs = np.zeros((len(pooled), task.output_width), np.float32)
    test_nodes = pooled.get_nodes(TEST, test_set)
    outputs[test_nodes] = weighting.apply(task, select_rows(test_nodes))

    # A validation node gets weights that were fitted without it, or its score would be optimistic.
    entities = pooled.get_entity_indices(val.node_indices)
    parts = np.random.default_rng(0).permutation(len(val))[entities] % CROSS_FIT_COUNT
    for part in np.unique(parts):
        others, nodes = val.select(parts != part), val.node_indices[parts == part]
        part_weighting = Weighting.fit(
            task, others.values, select_rows(others.node_indices), scales
        )
        outputs[nodes] = part_weighting.apply(task, select_rows(nodes))
    return weighting, outputs

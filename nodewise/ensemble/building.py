"""The ensemble of fitted members, the best ensemble without edges, and the saved weights."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np

from nodewise.data.artifacts import nest_content, unnest_content
from nodewise.data.dataset import PRIMARY_SPLIT, TEST, VAL, Dataset
from nodewise.data.ensemble_result import EnsembleResult
from nodewise.data.members import Member
from nodewise.data.predictions import Predictions
from nodewise.data.task import Calibration, Task
from nodewise.ensemble.combining import Combination, combine_members, pool_splits
from nodewise.ensemble.weights import Weighting
from nodewise.evaluation.calibration import fit_calibration


class CalibratedWeighting(NamedTuple):
    weighting: Weighting
    calibration: Calibration

    def get_state(self) -> dict[str, Any]:
        return vars(self.weighting) | nest_content("calibration", self.calibration.get_state())

    @classmethod
    def from_state(cls, task: Task, state: dict[str, Any]) -> Self:
        calibration = task.restore_calibration(unnest_content("calibration", state))
        return cls(Weighting(state["weights"], state["scales"]), calibration)


class Ensemble(NamedTuple):
    result: EnsembleResult
    main: CalibratedWeighting
    # Of the members that need no training graph, for nodes that are not connected to it.
    # None if `main` has only such members, or if there are none.
    fallback: CalibratedWeighting | None


def build_ensemble(
    dataset: Dataset, members: Sequence[Member], baselines: Sequence[Member] = ()
) -> Ensemble:
    """Weight `members` on the folds that all of them have. No test label is read.

    Args:
        dataset: The prepared data set.
        members: Those with outputs for the primary test set must have a refit.
        baselines: Further candidates for the ensemble without edges, which is only scored.
    """
    splits = _list_shared_splits(dataset, members)
    pooled = replace(dataset, splits=pool_splits(dataset, splits), fold_count=1)
    combination = combine_members(pooled, members, "ensemble")
    main = _calibrate(pooled, combination)

    refits = {member.name: member.refit for member in members if member.refit}
    final_outputs = main.weighting.apply(
        dataset.task, {name: refit.outputs for name, refit in refits.items()}
    )
    is_held_out = np.isin(pooled.splits[PRIMARY_SPLIT], (VAL, TEST))
    final_outputs[is_held_out] = combination.predictions.outputs[PRIMARY_SPLIT][is_held_out]

    complete_baselines = [each for each in baselines if set(splits) <= set(each.splits)]
    result = EnsembleResult(
        pooled.splits,
        combination.predictions,
        _combine_without_edges(pooled, [*members, *complete_baselines]),
        final_outputs,
        _make_leaderboard(pooled, members, main.weighting),
    )
    names = {name for name, refit in refits.items() if not refit.needs_training_graph}
    if not names or main.weighting.weights.keys() <= names:
        return Ensemble(result, main, None)
    primary = replace(pooled, splits=pooled.splits[:1])
    fallback = combine_members(primary, [each for each in members if each.name in names], "")
    return Ensemble(result, main, _calibrate(primary, fallback))


def _list_shared_splits(dataset: Dataset, members: Sequence[Member]) -> list[int]:
    """The splits for which every member of their test set has out-of-fold outputs."""
    return [
        split
        for split in sorted({split for member in members for split in member.splits})
        if all(
            split in member.splits
            for member in members
            if split % dataset.test_set_count in member.outputs
        )
    ]


def _calibrate(pooled: Dataset, combination: Combination) -> CalibratedWeighting:
    calibration = fit_calibration(pooled, combination.predictions)
    return CalibratedWeighting(combination.weightings[PRIMARY_SPLIT], calibration)


def _combine_without_edges(pooled: Dataset, members: Sequence[Member]) -> Predictions:
    candidates, name = [member for member in members if not member.uses_edges], "no_edges"
    test_sets = {test_set for member in candidates for test_set in member.outputs}
    if not test_sets.issuperset(range(len(pooled.splits))):
        return Predictions(name, [], [], uses_edges=False)
    return combine_members(pooled, candidates, name).predictions


def _make_leaderboard(
    pooled: Dataset, members: Sequence[Member], weighting: Weighting
) -> list[dict[str, Any]]:
    val, metric = pooled.get_labels(VAL, PRIMARY_SPLIT), pooled.task.metric
    rows: list[dict[str, Any]] = [
        {
            "name": member.name,
            "weight": weighting.weights.get(member.name, 0.0),
            "val_score": metric.compute_if_defined(
                val.values, member.outputs[PRIMARY_SPLIT][val.node_indices]
            ),
            "uses_edges": member.uses_edges,
        }
        for member in members
        if PRIMARY_SPLIT in member.outputs
    ]
    return sorted(rows, key=lambda row: -row["weight"])

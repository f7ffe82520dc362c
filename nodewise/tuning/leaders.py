"""Each test set's best tuned estimators, as members of the default ensemble."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nodewise.data.dataset import PRIMARY_SPLIT, VAL, Dataset
from nodewise.data.features import Features
from nodewise.data.members import Member, Refit
from nodewise.ensemble.refitting import fix_epoch_count, refit_estimator
from nodewise.errors import UserError
from nodewise.estimators import make_estimator
from nodewise.tuning.compare import LeaderboardEntry, pool_selections
from nodewise.tuning.tuner import Selection, compute_calibrated_loss

LEADER_COUNT = 5  # for each test set
REFIT_RUN_COUNT = 3


def make_leaders(
    dataset: Dataset, features: Features, entries: Sequence[LeaderboardEntry]
) -> list[Member]:
    """The members, sorted by name. It prints why an entry cannot be one.

    A member has only the test sets on whose validation nodes it is among the `LEADER_COUNT` best.
    The criterion is the calibrated loss, which the ensemble's weights minimise too.
    """
    candidates: dict[int, list[Selection]] = defaultdict(list)
    # The order of `entries` depends on all test sets, so it must not break a tie.
    for entry in sorted(entries, key=lambda entry: entry.name):
        if reason := next(filter(None, map(_get_exclusion_reason, entry.selections.values())), ""):
            print(f"{entry.name} cannot join the default ensemble: {reason}", flush=True)
            continue
        for test_set, selection in entry.selections.items():
            candidates[test_set].append(selection)

    leaders: dict[str, dict[int, Selection]] = defaultdict(dict)
    for test_set, selections in candidates.items():
        losses = [_compute_pooled_loss(dataset, test_set, selection) for selection in selections]
        for index in np.argsort(losses, kind="stable")[:LEADER_COUNT]:
            leaders[selections[index].predictions.name][test_set] = selections[index]

    members = []
    for name, by_test_set in sorted(leaders.items()):
        member = pool_selections(dataset, f"{name} (tuned)", list(by_test_set.values()))
        if primary := by_test_set.get(PRIMARY_SPLIT):
            print(f"{member.name}: fitting on every label", flush=True)
            try:
                member = replace(member, refit=_refit_selection(dataset, features, primary))
            except UserError as error:
                print(f"{name} cannot join the default ensemble: {error}", flush=True)
                continue
        members.append(member)
    return members


def _get_exclusion_reason(selection: Selection) -> str:
    """Why a saved ensemble with this member could not be restored, or else ""."""
    estimator = make_estimator(selection.params)
    if ":" in estimator.name and not estimator.name.startswith("pyg:"):
        return "a saved model imports your own code only if it is model.name."
    if estimator.get_tags().uses_walks:
        return "a saved model has random-walk features only if model.walk_features is true."
    return ""


def _compute_pooled_loss(dataset: Dataset, test_set: int, selection: Selection) -> float:
    val = dataset.select_labels((dataset.splits[dataset.list_splits(test_set)] == VAL).any(0))
    outputs = Member.from_predictions(dataset, selection.predictions).outputs[test_set]
    return compute_calibrated_loss(dataset.task, val.values, outputs[val.node_indices])


def _refit_selection(dataset: Dataset, features: Features, selection: Selection) -> Refit:
    params = fix_epoch_count(selection.params, selection.kept_epochs)
    seeds = [run.seed for run in selection.predictions.runs[:REFIT_RUN_COUNT]]
    return refit_estimator(dataset, features, params, seeds)

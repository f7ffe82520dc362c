"""Tune each of `compare.models` with the same budget, separately for each test set."""

import math
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import product
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np

from nodewise.config.schema import Params
from nodewise.config.train import Train
from nodewise.config.walks import Walks
from nodewise.data.dataset import PRIMARY_SPLIT, Dataset
from nodewise.data.features import Features
from nodewise.data.graph import Graph
from nodewise.data.members import Member
from nodewise.data.predictions import Predictions, Run, plan_runs
from nodewise.data.task import Metric
from nodewise.ensemble.combining import combine_members, pool_splits
from nodewise.errors import UserError
from nodewise.estimators import make_estimator
from nodewise.estimators.fitting import FitInputs
from nodewise.evaluation.scoring import compute_mean, compute_val_scores
from nodewise.features.walks import compute_walk_features
from nodewise.runtime.workers import open_worker_pool, should_run_in_process
from nodewise.tuning.jobs import JobRunner, compute_job_requirements
from nodewise.tuning.optimization import silence_optuna
from nodewise.tuning.planning import SearchPlan, plan_searches
from nodewise.tuning.store import RunStore
from nodewise.tuning.tuner import Selection, Tuner

MAX_CONCURRENT_SEARCHES = 64


class LeaderboardEntry(NamedTuple):
    """An estimator at each test set's own setting. If it could not run, `note` gives the reason."""

    name: str
    predictions: Predictions | None = None
    val_score: float | None = None  # the mean over all test sets, so only for display
    note: str = ""
    # By test set, for those whose search succeeded. The ensemble has none.
    selections: Mapping[int, Selection] = MappingProxyType({})
    primary_rank: int | None = None  # from 1, by the primary test set's validation score

    def count_settings(self) -> int:
        """The number of distinct settings that the test sets selected."""
        return len({frozenset(each.setting.items()) for each in self.selections.values()})


def compare_models(
    dataset: Dataset, features: Features, params: Params, store_directory: Path
) -> list[LeaderboardEntry]:
    """An entry for each of `compare.models` and for their ensemble.

    The best validation score comes first, and the estimators that could not run come last.
    Finished runs are cached in `store_directory`.
    """
    plans, runs = plan_searches(dataset, params.runs), plan_runs(params.runs, len(dataset.splits))
    tuners = _make_tuners(dataset, features, params, store_directory)
    inputs = tuners[0].inputs
    requirements = compute_job_requirements(inputs, [each.get_largest_params() for each in tuners])

    # A search waits only for its own trials, so the order in which runs finish has no effect.
    with (
        silence_optuna(),
        ThreadPoolExecutor(MAX_CONCURRENT_SEARCHES) as threads,
        open_worker_pool(JobRunner(inputs), requirements) as map_jobs,
    ):

        def run_search(search: tuple[Tuner, SearchPlan]) -> Selection | str:
            tuner, plan = search
            return tuner.select_setting(map_jobs, plan, params.compare.trials)

        map_searches: Any = map if should_run_in_process(requirements) else threads.map
        results: Iterator[Selection | str] = map_searches(run_search, product(tuners, plans))
        entries = [_make_entry(tuner, [next(results) for _ in plans], runs) for tuner in tuners]
    if not (complete_count := sum(bool(entry.predictions) for entry in entries)):
        raise UserError("\n".join(f"compare: {entry.name}: {entry.note}" for entry in entries))
    entries = _add_primary_ranks(dataset, entries)
    if complete_count > 1:
        entries.append(_make_ensemble_entry(dataset, entries, runs))
    metric = dataset.task.metric
    return sorted(entries, key=lambda entry: _compute_sort_key(metric, entry.val_score))


def pool_selections(dataset: Dataset, name: str, selections: Sequence[Selection]) -> Member:
    """A member without a refit, from one estimator's `selections` for distinct test sets."""
    parts = [selection.predictions for selection in selections]
    runs = [run for part in parts for run in part.runs]
    outputs = [run_outputs for part in parts for run_outputs in part.outputs]
    uses_edges = any(part.uses_edges for part in parts)
    return Member.from_predictions(dataset, Predictions(name, runs, outputs, uses_edges))


def _make_tuners(
    dataset: Dataset, features: Features, params: Params, store_directory: Path
) -> list[Tuner]:
    inputs = FitInputs.from_dataset(dataset, features)
    # The stage does not depend on the sections `model` and `train`, except for the device.
    base = Params(runs=params.runs, walks=params.walks, train=Train(device=params.train.device))
    names = params.compare.model_names
    estimators = [make_estimator(base.with_values({"model.name": name})) for name in names]
    store, walks_error = RunStore(store_directory, inputs, estimators), ""
    if walk_names := [estimator.name for estimator in estimators if estimator.tags.uses_walks]:
        try:
            walks = _get_walk_features(dataset.graph, base.walks, store, walk_names[0])
            inputs = replace(inputs, features=replace(features, walks=walks))
        except UserError as error:  # gensim is optional, and the other estimators do not need it
            walks_error = str(error)
    return [Tuner(estimator, dataset, inputs, store, walks_error) for estimator in estimators]


def _get_walk_features(
    graph: Graph, settings: Walks, store: RunStore, estimator_name: str
) -> np.ndarray:
    if not (content := store.load_entry(estimator_name, settings)):
        content = {"walks": compute_walk_features(graph.adjacency, settings)}
        store.save_entry(estimator_name, settings, content)
    return content["walks"]


def _make_entry(tuner: Tuner, results: list[Selection | str], runs: list[Run]) -> LeaderboardEntry:
    """From the `results` of each test set's search. It prints the outcome."""
    name = tuner.name
    selections = {index: each for index, each in enumerate(results) if not isinstance(each, str)}
    if errors := [result for result in results if isinstance(result, str)]:
        print(f"{name}: {errors[0]}", flush=True)
        return LeaderboardEntry(name, note=errors[0], selections=selections)
    outputs: dict[Run, np.ndarray] = {}
    for selection in selections.values():
        outputs |= zip(selection.predictions.runs, selection.predictions.outputs, strict=True)
    predictions = Predictions(name, runs, [outputs[run] for run in runs])
    score = compute_mean(compute_val_scores(tuner.dataset, predictions))
    entry = LeaderboardEntry(name, predictions, score, selections=selections)
    message = f"{name}: validation {score:.4f}, after {len(tuner.new_runs)} new runs"
    if (setting_count := entry.count_settings()) > 1:
        message += f"; the {len(results)} test sets selected {setting_count} different settings"
    print(message, flush=True)
    return entry


def _compute_sort_key(metric: Metric, score: float | None) -> float:
    return math.inf if score is None else -round(metric.direction * score, 9)


def _add_primary_ranks(dataset: Dataset, entries: list[LeaderboardEntry]) -> list[LeaderboardEntry]:
    sort_keys = {}
    for entry in entries:
        if entry.predictions:
            scores = compute_val_scores(dataset, entry.predictions)
            primary_score = compute_mean(scores[PRIMARY_SPLIT :: dataset.test_set_count])
            sort_keys[entry.name] = _compute_sort_key(dataset.task.metric, primary_score)
    ranks = {
        name: rank for rank, name in enumerate(sorted(sort_keys, key=sort_keys.__getitem__), 1)
    }
    return [entry._replace(primary_rank=ranks.get(entry.name)) for entry in entries]


def _make_ensemble_entry(
    dataset: Dataset, entries: list[LeaderboardEntry], runs: list[Run]
) -> LeaderboardEntry:
    """Every run has the ensemble of its test set, so that it is paired with other entries' runs."""
    members = [
        pool_selections(dataset, entry.name, list(entry.selections.values()))
        for entry in entries
        if entry.selections
    ]
    splits = sorted({split for member in members for split in member.splits})
    pooled = replace(dataset, splits=pool_splits(dataset, splits), fold_count=1)
    combination = combine_members(pooled, members, "ensemble")
    outputs = [combination.predictions.outputs[run.split % dataset.test_set_count] for run in runs]
    predictions = Predictions("ensemble", runs, outputs)
    weights = sorted(
        combination.weightings[PRIMARY_SPLIT].weights.items(), key=lambda pair: -pair[1]
    )
    note = "weights: " + ", ".join(f"{name} {weight:.2f}" for name, weight in weights)
    score = compute_mean(compute_val_scores(dataset, predictions))
    return LeaderboardEntry("ensemble", predictions, score, note)

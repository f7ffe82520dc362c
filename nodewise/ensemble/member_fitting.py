"""Fit the candidates over the folds, and on every label.

A candidate's *pilot* runs stop early on the first folds of each test set. They fix the number of
epochs for all other runs, whose validation labels therefore choose nothing. A candidate that earns
no weight in the pilots is fitted no further. Without folds to average over, one that earns a large
weight is fitted with further seeds.
"""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from nodewise.config.runs import Runs
from nodewise.config.schema import Params
from nodewise.data.dataset import PRIMARY_SPLIT, TEST, VAL, Dataset
from nodewise.data.features import Features
from nodewise.data.members import Member
from nodewise.data.predictions import Predictions, Run
from nodewise.ensemble.candidates import count_seeds
from nodewise.ensemble.refitting import (
    fix_epoch_count,
    make_refit,
    make_refit_fold,
    remove_validation,
    scale_epoch_count,
)
from nodewise.ensemble.weights import Weighting
from nodewise.errors import UserError
from nodewise.estimators import make_estimator
from nodewise.estimators.fitting import FitInputs, RunResult, compute_requirements, run_fit_job
from nodewise.runtime.progress import iterate_with_progress
from nodewise.runtime.workers import JobMapper, open_worker_pool

# Fewer nodes can neither choose the epochs nor show that a candidate is useless.
MIN_PILOT_NODE_COUNT = 200
MAX_PILOT_FOLD_COUNT = 3
MIN_REPEATED_WEIGHT = 0.1  # below it, a member's seed noise hardly affects the average
SEED_STRIDE = 1000  # between the repeats on one split, whose first seeds are consecutive
REFIT = -1  # in place of a split


class _Job(NamedTuple):
    params: Params
    run: Run
    is_pilot: bool = False


Results = dict[tuple[str, Run], RunResult]  # by candidate and run


def fit_members(
    dataset: Dataset,
    features: Features,
    candidates: Mapping[str, Params],
    required_names: Collection[str],
    runs: Runs,
) -> list[Member]:
    """The candidates that can earn a weight. It prints its progress.

    Args:
        dataset: The prepared data set.
        features: Its features, with the engineered ones.
        candidates: The settings of each estimator, by its name.
        required_names: The candidates that are never dropped.
        runs: Gives the seed, and limits the number of test sets.
    """
    test_sets = range(min(runs.count, dataset.test_set_count))
    pilot_inputs, fixed_inputs = _make_inputs(dataset, features)
    estimators = {name: make_estimator(params) for name, params in candidates.items()}
    requirements = compute_requirements(list(map(pilot_inputs.plan_execution, estimators.values())))
    for estimator in estimators.values():
        if estimator.tags.uses_engineered:
            estimator.precompute(dataset.graph, features, dataset.task)
    edge_names = {name for name, each in estimators.items() if each.depends_on_edges(features)}

    seed_counts = count_seeds(dataset, features)

    with open_worker_pool(partial(_run_job, pilot_inputs, fixed_inputs), requirements) as map_jobs:
        jobs = [
            _Job(params, _make_run(runs, split), is_pilot=True)
            for test_set in test_sets
            for split in _list_pilot_splits(dataset, test_set)
            for params in candidates.values()
        ]
        results, jobs = dict(_run_jobs(map_jobs, jobs, required_names, "first folds")), []
        kept_runs: dict[str, list[Run]] = {name: [] for name in candidates}
        for test_set in test_sets:
            pilot_runs = [_make_run(runs, split) for split in _list_pilot_splits(dataset, test_set)]
            weights = _weigh_pilots(dataset, pilot_runs, list(candidates), edge_names, results)
            for name in filter({*weights, *required_names}.__contains__, candidates):
                is_repeated = weights.get(name, 0) >= MIN_REPEATED_WEIGHT
                is_repeated &= estimators[name].get_tags().is_seeded
                own_runs = [
                    _make_run(runs, split, repeat)
                    for repeat in range(seed_counts.get(name, 1) if is_repeated else 1)
                    for split in dataset.list_splits(test_set)
                ]
                jobs += _list_later_jobs(dataset, candidates[name], own_runs, pilot_runs, results)
                kept_runs[name] += own_runs
        # The jobs of a split share its label features. The refits take longest, so they come first.
        jobs.sort(key=lambda job: job.run.split)
        results |= _run_jobs(map_jobs, jobs, candidates, "other folds and refit")

    members = []
    for name, member_runs in kept_runs.items():
        if member_runs:
            outputs = [results.pop((name, run)).outputs for run in member_runs]
            predictions = Predictions(name, member_runs, outputs, name in edge_names)
            result = results.get((name, Run(runs.seed, REFIT)))
            refit = make_refit(estimators[name], [result]) if result else None
            members.append(Member.from_predictions(dataset, predictions, refit))
    return members


def _make_inputs(dataset: Dataset, features: Features) -> tuple[FitInputs, FitInputs]:
    """For the pilots, and for runs without validation labels, whose last fold is the refit's."""
    folds = [dataset.get_fold(split) for split in range(len(dataset.splits))]
    scored_nodes = {
        split: np.flatnonzero(np.isin(subsets, (VAL, TEST)))
        for split, subsets in enumerate(dataset.splits)
    }
    fixed_folds = [*map(remove_validation, folds), make_refit_fold(dataset)]
    make = partial(FitInputs, dataset.graph, features, dataset.task, predicted_nodes=scored_nodes)
    return make(folds), make(fixed_folds)


def _list_pilot_splits(dataset: Dataset, test_set: int) -> range:
    fold_size = max(len(dataset.get_nodes(VAL, test_set)), 1)
    count = min(math.ceil(MIN_PILOT_NODE_COUNT / fold_size), MAX_PILOT_FOLD_COUNT)
    return dataset.list_splits(test_set)[:count]


def _make_run(runs: Runs, split: int, repeat: int = 0) -> Run:
    return Run(runs.seed + split + SEED_STRIDE * repeat, split)


def _list_later_jobs(
    dataset: Dataset, params: Params, own_runs: list[Run], pilot_runs: list[Run], results: Results
) -> list[_Job]:
    """One test set's `own_runs`, which start with its `pilot_runs`, at the pilots' epoch count."""
    kept_epochs = [results[params.model.name, run].curve.kept_epoch for run in pilot_runs]
    is_optimistic = len(pilot_runs) > 1 and any(kept_epochs)  # since the folds are small
    params = fix_epoch_count(params, kept_epochs)
    jobs = [_Job(params, run) for run in own_runs[0 if is_optimistic else len(pilot_runs) :]]
    if own_runs[0].split == PRIMARY_SPLIT:
        jobs.append(_Job(scale_epoch_count(dataset, params), Run(own_runs[0].seed, REFIT)))
    return jobs


def _run_job(pilot_inputs: FitInputs, fixed_inputs: FitInputs, job: _Job) -> RunResult | str:
    """The result, or why the estimator cannot be fitted. Programming errors propagate."""
    inputs, is_refit = pilot_inputs if job.is_pilot else fixed_inputs, job.run.split == REFIT
    try:
        return run_fit_job(make_estimator(job.params), inputs, [job.run], keeps_states=is_refit)[0]
    except UserError as error:
        return str(error)


def _run_jobs(
    map_jobs: JobMapper[_Job, RunResult | str],
    jobs: Sequence[_Job],
    required_names: Collection[str],
    description: str,
) -> Iterator[tuple[tuple[str, Run], RunResult]]:
    """Yield the items of `Results`. A failed job is skipped, unless its candidate is required."""
    results = iterate_with_progress(map_jobs(jobs), len(jobs), description)
    for job, result in zip(jobs, results, strict=True):
        name = job.params.model.name
        if not isinstance(result, str):
            yield (name, job.run), result
        elif name in required_names:
            raise UserError(
                f"The member {name} failed: {result} To leave it out, list the other members in "
                "ensemble.members."
            )
        else:
            print(f"{name} cannot be fitted on split {job.run.split}, and is left out.", flush=True)


def _weigh_pilots(
    dataset: Dataset,
    pilot_runs: list[Run],
    names: list[str],
    edge_names: set[str],
    results: Results,
) -> dict[str, float]:
    """The weights of the candidates to keep.

    One with weight 0 is kept if it has a weight among those that use no edges, or if there are too
    few nodes to tell.
    """
    folds = {run: dataset.get_labels(VAL, run.split) for run in pilot_runs}
    values = np.concatenate([labels.values for labels in folds.values()])
    outputs = {
        name: np.vstack(
            [results[name, run].outputs[val.node_indices] for run, val in folds.items()]
        )
        for name in names
        if all((name, run) in results for run in pilot_runs)
    }
    if not outputs:
        return {}
    kept_names: Collection[str] = outputs
    if len(values) >= MIN_PILOT_NODE_COUNT:
        pool = {name: rows for name, rows in outputs.items() if name not in edge_names}
        kept_names = Weighting.fit(dataset.task, values, pool).weights if pool else ()
    return dict.fromkeys(kept_names, 0.0) | Weighting.fit(dataset.task, values, outputs).weights

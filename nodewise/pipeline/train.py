"""All runs of the model that params.yaml names."""

import textwrap
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from nodewise.config.ensemble import MODEL
from nodewise.config.keys import format_assignments
from nodewise.config.schema import Params
from nodewise.data.dataset import Dataset
from nodewise.data.features import Features
from nodewise.data.history import History
from nodewise.data.labels import Labels
from nodewise.data.matrices import make_empty_matrix
from nodewise.data.model_runs import ModelRuns
from nodewise.data.predictions import Predictions, plan_runs
from nodewise.data.task import Metric
from nodewise.ensemble.refitting import make_member
from nodewise.estimators import get_effective_settings, make_estimator
from nodewise.estimators.base import Predictor, pack_predictors
from nodewise.estimators.fitting import FitInputs, RunResult, fit_estimator
from nodewise.estimators.memory_limit import check_memory_limit
from nodewise.runtime.workers import get_scheduler_address


class TrainingResult(NamedTuple):
    predictors: list[Predictor]  # one for each run
    predictions: Predictions
    history: History


def train_model(dataset: Dataset, features: Features, params: Params) -> TrainingResult:
    """Fit `params.runs.count` runs on a prepared data set, and print their progress."""
    print(textwrap.fill(format_assignments(get_effective_settings(params)), 100), flush=True)
    estimator, inputs = make_estimator(params), FitInputs.from_dataset(dataset, features)
    if not get_scheduler_address():  # a cluster's workers have their own devices and memory
        if message := inputs.plan_execution(estimator).message:
            print(message, flush=True)
        check_memory_limit(inputs, params, suggests_remedies=True)
    runs = plan_runs(params.runs, len(dataset.splits))
    results: list[RunResult] = []
    for result, run in zip(
        fit_estimator(estimator, inputs, runs, is_model=True), runs, strict=True
    ):
        is_repeated = any(result is earlier for earlier in results)
        results.append(result)
        outcome = "equal to an earlier run, since the model does not use the seed"
        if not is_repeated:
            outcome = _format_outcome(result, dataset.task.metric, inputs.folds[run.split].val)
        print(f"run {len(results)}/{len(runs)}: {outcome}", flush=True)

    outputs = [result.outputs for result in results]
    predictions = Predictions(estimator.name, runs, outputs, estimator.depends_on_edges(features))
    estimator = make_estimator(params)  # a new one, so that the model holds no cached inputs
    predictors = [
        estimator.restore_predictor(result.predictor_task, result.predictor_state)
        for result in results
    ]
    return TrainingResult(predictors, predictions, _collect_history(results))


def refit_model(
    dataset: Dataset, features: Features, params: Params, trained: TrainingResult
) -> ModelRuns:
    """Fit the model on every label, for as many epochs as the runs of `trained` kept."""
    print(f"refitting on all {dataset.is_labelled.sum():,} labels", flush=True)
    predictions = replace(trained.predictions, name=MODEL)
    member = make_member(dataset, features, params, predictions, trained.history.kept_epochs)
    uses_walks = trained.predictors[0].estimator.get_tags().uses_walks
    walks = features.walks if uses_walks else make_empty_matrix()
    return ModelRuns(predictions.runs, pack_predictors(trained.predictors), member, walks)


def _format_outcome(result: RunResult, metric: Metric, val: Labels) -> str:
    curve = result.curve
    score = metric.compute_if_defined(val.values, result.outputs[val.node_indices])
    status = (
        f"kept epoch {curve.kept_epoch} of {len(curve.epochs)}" if curve.kept_epoch else "fitted"
    )
    return status if score is None else f"{status}, validation {metric.name} {score:.4f}"


def _collect_history(results: list[RunResult]) -> History:
    first_result = results[0]
    assert first_result.embedding is not None
    return History(
        _stack_padded([result.curve.epochs for result in results], np.nan),
        [result.curve.kept_epoch for result in results],
        _stack_padded([result.curve.trace for result in results], -1),
        first_result.embedding,
        {
            key: [result.learned_filter[key].tolist() for result in results]
            for key in first_result.learned_filter
        },
    )


def _stack_padded(arrays: list[np.ndarray], padding: float) -> np.ndarray:
    longest = max(arrays, key=len)
    stacked = np.full((len(arrays), *longest.shape), padding, longest.dtype)
    for row, array in zip(stacked, arrays, strict=True):
        row[: len(array)] = array
    return stacked

"""Fits without validation nodes, for a fixed number of epochs: on every label, or on a fold."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nodewise.config.schema import Params
from nodewise.data.dataset import PRIMARY_SPLIT, TRAIN, VAL, Dataset
from nodewise.data.features import Features
from nodewise.data.labels import Fold
from nodewise.data.members import Member, Refit
from nodewise.data.predictions import Predictions, Run, average_outputs
from nodewise.estimators import make_estimator
from nodewise.estimators.base import Estimator, pack_predictors
from nodewise.estimators.fitting import FitInputs, RunResult, fit_estimator

# On a smaller fold, the best of many epochs is noticeably better than that run is on other nodes.
MIN_UNBIASED_FOLD_SIZE = 500
RUNS_PER_REFIT = 5
MAX_EPOCH_GROWTH = 2


def remove_validation(fold: Fold) -> Fold:
    return replace(fold, val=fold.val.select(np.zeros(0, int)))


def make_refit_fold(dataset: Dataset) -> Fold:
    labels = dataset.select_labels(dataset.is_labelled)
    return remove_validation(Fold(labels, labels))


def fix_epoch_count(params: Params, kept_epochs: Sequence[int]) -> Params:
    """`params` for a fit without validation nodes: the median of the runs' `kept_epochs`."""
    if not (epoch_count := round(float(np.median(kept_epochs)))):  # the estimator has no epochs
        return params
    return params.with_values({"train.max_epochs": epoch_count, "train.trace": False})


def scale_epoch_count(dataset: Dataset, params: Params) -> Params:
    """A result of `fix_epoch_count`, for every label instead of one fold's training labels."""
    if not make_estimator(params).scales_epochs:
        return params
    growth = dataset.is_labelled.sum() / len(dataset.get_nodes(TRAIN, PRIMARY_SPLIT))
    epoch_count = round(params.train.max_epochs * min(float(growth), MAX_EPOCH_GROWTH))
    return params.with_values({"train.max_epochs": epoch_count})


def refit_estimator(
    dataset: Dataset, features: Features, params: Params, seeds: Sequence[int]
) -> Refit:
    """Fit a run on every label for each of `seeds`. `params` come from `fix_epoch_count`."""
    inputs = FitInputs(dataset.graph, features, dataset.task, [make_refit_fold(dataset)])
    estimator = make_estimator(scale_epoch_count(dataset, params))
    runs = [Run(seed, 0) for seed in (seeds if estimator.tags.is_seeded else seeds[:1])]
    return make_refit(
        estimator, list(fit_estimator(estimator, inputs, runs, is_model=True, embeds=False))
    )


def make_refit(estimator: Estimator, results: Sequence[RunResult]) -> Refit:
    """From the `results` of runs on `make_refit_fold`, which have predictor states."""
    predictors = [
        estimator.restore_predictor(result.predictor_task, result.predictor_state)
        for result in results
    ]
    outputs = average_outputs([result.outputs for result in results])
    tags = estimator.get_tags()
    return Refit(
        outputs, pack_predictors(predictors), tags.needs_training_graph, tags.uses_engineered
    )


def make_member(
    dataset: Dataset,
    features: Features,
    params: Params,
    predictions: Predictions,
    kept_epochs: Sequence[int],
) -> Member:
    """A candidate for the ensemble, from runs that stopped early on their own validation nodes.

    Small folds are fitted again at the median of their test set's `kept_epochs`, since the
    optimistic outputs of those runs would win too much weight and give too narrow label sets.
    """
    runs, params_by_test_set = predictions.runs, {}
    for test_set in range(min(len(runs), dataset.test_set_count)):
        splits = dataset.list_splits(test_set)
        epochs = [kept for run, kept in zip(runs, kept_epochs, strict=True) if run.split in splits]
        params_by_test_set[test_set] = fix_epoch_count(params, epochs)
    if (
        dataset.fold_count > 1
        and len(dataset.get_nodes(VAL, PRIMARY_SPLIT)) < MIN_UNBIASED_FOLD_SIZE
    ):
        folds = [remove_validation(dataset.get_fold(split)) for split in range(len(dataset.splits))]
        inputs = FitInputs(dataset.graph, features, dataset.task, folds)
        fold_runs, outputs = [], []
        for test_set, fixed_params in params_by_test_set.items():
            own_runs = [Run(runs[0].seed + split, split) for split in dataset.list_splits(test_set)]
            results = fit_estimator(
                make_estimator(fixed_params), inputs, own_runs, is_model=True, embeds=False
            )
            fold_runs += own_runs
            outputs += [result.outputs for result in results]
        predictions = replace(predictions, runs=fold_runs, outputs=outputs)
    seeds = [run.seed for run in runs[::RUNS_PER_REFIT]]
    refit = refit_estimator(dataset, features, params_by_test_set[PRIMARY_SPLIT], seeds)
    return Member.from_predictions(dataset, predictions, refit)

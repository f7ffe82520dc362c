"""Settings, data and comparisons that the tests of batched training and of the GPU share."""

from dataclasses import replace
from functools import cache
from unittest.mock import patch

import numpy as np

from nodewise.config.keys import flatten_keys
from nodewise.config.schema import Params
from nodewise.data.dataset import TEST, VAL
from nodewise.data.predictions import Run
from nodewise.estimators import make_estimator
from nodewise.estimators.fitting import run_fit_job
from nodewise.nn.batched.trainer import fit_run_batch
from nodewise.nn.devices import BATCHED_MODELS
from nodewise.nn.run_fitter import RunFitter
from tests.helpers import make_irregular_dataset, make_planted_dataset, prepare_data

RESIDUAL = {"skip": True, "linear_head": True}
NETWORKS = {name: {"name": name} for name in sorted(BATCHED_MODELS)}
NETWORKS |= {
    f"residual {name}": {"name": name, name: RESIDUAL | {"norm": norm}}
    for name, norm in (("gcn", "batch"), ("sage", "layer"), ("gat", "batch"))
}
RUNS = [Run(42, 0), Run(43, 1), Run(44, 0)]
FIXED_SPLITS = {"kind": "per_class", "per_class": 1000, "repeats": 2}  # without folds
TOLERANCE = 1e-4
# A bias before a batch norm has gradient 0. Divided by Adam's default epsilon, that gradient's
# rounding error becomes a full step of arbitrary sign, and two correct implementations diverge.
STABLE_ADAM_EPSILON = 1e-4


@cache
def make_hub_data(has_sparse_features):
    """Directed and weighted, with two splits, isolated nodes, and hubs that span segments."""
    dataset = make_irregular_dataset(0, 400, has_sparse_features)[0]
    adjacency = dataset.graph.adjacency.tolil()
    adjacency[7, :200] = adjacency[100:250, 9] = 0.5
    params = Params(preprocess={"symmetric": False}, split=FIXED_SPLITS)
    return prepare_data(dataset.replace_graph(adjacency=adjacency.tocsr()), params)


def make_noisy_data(metric_name):
    """Two classes, and two splits whose validation sets have different sizes."""
    dataset = make_planted_dataset(class_count=2, signal=0.4, homophily=0.5)
    task = replace(dataset.task, metric_name=metric_name)
    dataset = replace(dataset, task=replace(task, positive_class=task.output_names[0]))
    data = prepare_data(dataset, Params(split=FIXED_SPLITS))
    data.dataset.splits[1, data.dataset.get_nodes(VAL, 1)[:5]] = TEST
    return data


def make_params(network, dropout, **train):
    """Every dropout rate of `network` is set to `dropout`."""
    params = Params(model=NETWORKS[network], train={"max_epochs": 6} | train)
    keys = [key for key in flatten_keys(params.model_dump(include={"model"})) if "dropout" in key]
    return params.with_values(dict.fromkeys(keys, dropout))


def make_stopping_params(monitor):
    """A linear network: over many epochs, rounding would flip a ReLU whose input is nearly 0."""
    params = make_params("appnp", 0.0, lr=0.1, max_epochs=200, patience=7, monitor=monitor)
    return params.with_values({"model.layers": 1, "train.trace": True})


def fit_on_device(device, data, params, runs=RUNS):
    estimator = make_estimator(params.with_values({"train.device": device}))
    with patch("nodewise.nn.adam.EPSILON", STABLE_ADAM_EPSILON):
        return run_fit_job(estimator, data.fit_inputs, runs, runs[0])


def fit_batch_on_cpu(data, params, runs=RUNS):
    def fit_all_runs(fitter, *arguments):
        return fit_run_batch(fitter.get_trainer(), *arguments)

    with patch.object(RunFitter, "fit_runs", fit_all_runs):
        return fit_on_device("cpu", data, params, runs)


def assert_results_agree(actual_results, expected_results):
    for actual, expected in zip(actual_results, expected_results, strict=True):
        assert actual.predictor_state.keys() == expected.predictor_state.keys()
        assert actual.curve.kept_epoch == expected.curve.kept_epoch
        losses = actual.curve.epochs[:, :2], expected.curve.epochs[:, :2]
        np.testing.assert_allclose(*losses, atol=TOLERANCE, rtol=0)
        np.testing.assert_allclose(actual.outputs, expected.outputs, atol=TOLERANCE, rtol=0)


def assert_results_equal(actual_results, expected_results):
    for actual, expected in zip(actual_results, expected_results, strict=True):
        assert np.array_equal(actual.outputs, expected.outputs)
        for name, array in expected.predictor_state.items():
            assert np.array_equal(actual.predictor_state[name], array)

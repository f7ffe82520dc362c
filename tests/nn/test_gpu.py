"""Training on a real GPU. A model must pass here before it joins GPU_VERIFIED_MODELS."""

from functools import partial

import numpy as np
import pytest
import torch

from nodewise.config.schema import Params
from nodewise.data.dataset import PRIMARY_SPLIT, TRAIN
from nodewise.data.matrices import build_adjacency
from nodewise.data.predictions import Run
from nodewise.estimators import make_estimator
from nodewise.nn import sparse
from nodewise.nn.batched import masks
from nodewise.nn.cuda import load_kernels
from nodewise.nn.devices import GPU
from nodewise.nn.memory_estimation import estimate_gpu_bytes
from nodewise.pipeline.saved_model import SavedModel
from nodewise.pipeline.train import train_model
from nodewise.tuning.ablation import run_ablation
from nodewise.tuning.compare import compare_models
from tests.helpers import make_planted_dataset, prepare_data
from tests.nn.batched.cases import (
    NETWORKS,
    RUNS,
    assert_results_agree,
    assert_results_equal,
    fit_batch_on_cpu,
    fit_on_device,
    make_hub_data,
    make_noisy_data,
    make_params,
    make_stopping_params,
)

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
fit_on_gpu, fit_on_cpu = partial(fit_on_device, "cuda"), partial(fit_on_device, "cpu")


def test_triton_kernels_load():
    assert load_kernels() is not None


@pytest.mark.parametrize("network", NETWORKS)
@pytest.mark.parametrize("has_sparse_features", [False, True])
def test_network_agrees_with_single_runs_on_the_cpu(network, has_sparse_features):
    arguments = make_hub_data(has_sparse_features), make_params(network, 0.0)
    assert_results_agree(fit_on_gpu(*arguments), fit_on_cpu(*arguments))


@pytest.mark.parametrize("network", NETWORKS)
@pytest.mark.parametrize("has_sparse_features", [False, True])
def test_dropout_repeats_exactly_and_agrees_in_other_batches(network, has_sparse_features):
    arguments = make_hub_data(has_sparse_features), make_params(network, 0.3)
    results = fit_on_gpu(*arguments)
    assert_results_equal(fit_on_gpu(*arguments), results)
    assert_results_agree(fit_on_gpu(*arguments, RUNS[1:2]), results[1:2])
    assert_results_agree(fit_batch_on_cpu(*arguments), results)


@pytest.mark.parametrize("network", NETWORKS)
def test_network_accepts_graph_without_edges(network):
    adjacency = build_adjacency(np.array([], int), np.array([], int), 150)
    data = prepare_data(make_planted_dataset().replace_graph(adjacency=adjacency))
    arguments = data, make_params(network, 0.0), RUNS[::2]
    assert_results_agree(fit_on_gpu(*arguments), fit_on_cpu(*arguments))


@pytest.mark.parametrize("metric_name", ["accuracy", "macro_f1", "roc_auc", "average_precision"])
def test_early_stopping_and_traces_agree_with_the_cpu(metric_name):
    data, params = (
        make_noisy_data(metric_name),
        make_stopping_params("auto"),
    )
    results, expected_results = fit_on_gpu(data, params), fit_on_cpu(data, params)
    assert_results_agree(results, expected_results)
    for actual, expected in zip(results, expected_results, strict=True):
        assert np.array_equal(actual.curve.trace, expected.curve.trace)


@pytest.mark.parametrize("network", ["gcn", "gat", "appnp"])
def test_kernels_without_triton_agree(network, monkeypatch):
    arguments = make_hub_data(True), make_params(network, 0.3)
    expected_results = fit_on_gpu(*arguments)
    for module in (sparse, masks):
        monkeypatch.setattr(module, "load_kernels", lambda: None)
    assert_results_agree(fit_on_gpu(*arguments), expected_results)


@pytest.mark.parametrize(
    "changes",
    [
        {"train.batch_size": 64},
        {"train.batch_size": 64, "model.name": "sage"},
        {"model.name": "pyg:GCN"},
        {"model.name": "pyg:GAT"},
    ],
)
def test_unbatched_training_agrees_with_the_cpu_and_repeats_exactly(changes):
    data, params = make_hub_data(False), make_params("gcn", 0.0).with_values(changes)
    assert_results_agree(fit_on_gpu(data, params), fit_on_cpu(data, params))
    params = params.with_values({"model.dropout": 0.5})
    assert_results_equal(fit_on_gpu(data, params), fit_on_gpu(data, params))


def test_saved_model_predicts_the_same_on_the_cpu(tmp_path, capsys):
    data = prepare_data(make_planted_dataset(40_000))
    trained = train_model(*data, make_params("gcn", 0.5, device="cuda", max_epochs=20))
    assert "Training on the GPU" in capsys.readouterr().out
    trained.model.save(tmp_path / "model")
    known_labels = data.dataset.get_labels(TRAIN, PRIMARY_SPLIT)
    loaded = SavedModel.load(tmp_path / "model").predict(*data, known_labels)
    np.testing.assert_allclose(loaded.outputs, trained.predictions.outputs, atol=1e-5)


@pytest.mark.parametrize(
    ("run_capacity", "message"), [(2, "continues with batches of"), (0, "continues with the CPU")]
)
def test_training_continues_when_gpu_memory_runs_out(run_capacity, message, capsys):
    data, runs = prepare_data(make_planted_dataset(100_000)), [Run(seed, 0) for seed in range(8)]
    params = make_params("gcn", 0.0).with_values({"model.hidden": 256})
    expected_results, estimator = fit_on_gpu(data, params, runs), make_estimator(params)
    sizes = estimator.measure_sizes(data.dataset.graph, data.features, data.dataset.task)
    shared_bytes, run_bytes = estimate_gpu_bytes(estimator.network_class, sizes, params)
    total_bytes = torch.cuda.get_device_properties(GPU).total_memory
    torch.cuda.empty_cache()
    torch.cuda.set_per_process_memory_fraction(
        (shared_bytes + run_capacity * run_bytes) / total_bytes
    )
    try:
        results = fit_on_gpu(data, params, runs)
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert message in capsys.readouterr().out
    assert_results_agree(results, expected_results)


def test_ablate_and_compare_run_on_the_gpu(tmp_path):
    data = prepare_data(make_planted_dataset(300, signal=1.3))
    params = Params(
        runs={"count": 3},
        train={"device": "cuda", "max_epochs": 40},
        ablate={"grid": {"model.hidden": [16, 32]}},
        compare={"models": ["gcn", "gprgnn", "hop_trees", "label_propagation"], "trials": 2},
    )
    assert all(row["test_score"] > 0.9 for row in run_ablation(*data, params)["rows"])
    assert all(entry.val_score > 0.85 for entry in compare_models(*data, params, tmp_path))

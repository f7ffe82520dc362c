"""The choice of device and batches, with a mock GPU."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch

from nodewise.config.schema import Params
from nodewise.data.dataset import TEST, TRAIN
from nodewise.data.predictions import Run
from nodewise.errors import UserError
from nodewise.estimators import make_estimator
from nodewise.estimators.fitting import group_runs, run_fit_job
from nodewise.nn import devices, run_fitter
from nodewise.nn.memory_estimation import estimate_gpu_bytes
from nodewise.nn.trainer import Trainer
from nodewise.tasks.classification import Classification
from tests.helpers import make_planted_dataset, prepare_data

SMALL_DATA, LARGE_DATA = (
    prepare_data(make_planted_dataset()),
    prepare_data(make_planted_dataset(30_000)),
)
RUNS = [Run(seed, 0) for seed in range(10)]


def plan_execution(data, model_name="gcn", device="auto"):
    params = Params(model={"name": model_name}, train={"device": device})
    return data.fit_inputs.plan_execution(make_estimator(params))


@pytest.fixture
def set_gpu_capacity(monkeypatch):
    """A mock GPU on which gcn is verified, and a function that sets how many of its runs fit."""
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda _: "mock")
    monkeypatch.setattr(devices, "GPU_VERIFIED_MODELS", {"gcn"})
    monkeypatch.setattr(devices, "get_usable_gpu_bytes", lambda: 80e9)

    def set_capacity(data, run_count):
        estimator = make_estimator(Params())
        sizes = estimator.measure_sizes(data.dataset.graph, data.features, data.dataset.task)
        shared_bytes, run_bytes = estimate_gpu_bytes(estimator.network_class, sizes, Params())
        monkeypatch.setattr(
            devices, "get_usable_gpu_bytes", lambda: shared_bytes + run_count * run_bytes
        )

    return set_capacity


@pytest.mark.parametrize(
    ("data", "device", "model_name", "expected"),
    [
        (LARGE_DATA, "auto", "gcn", "cuda"),
        (SMALL_DATA, "auto", "gcn", "cpu"),
        (LARGE_DATA, "auto", "sage", "cpu"),
        (LARGE_DATA, "cpu", "gcn", "cpu"),
        (SMALL_DATA, "cuda", "sage", "cuda"),
        (LARGE_DATA, "cuda", "hop_trees", "cpu"),
    ],
)
def test_device_selection(set_gpu_capacity, data, device, model_name, expected):
    assert plan_execution(data, model_name, device).device_name == expected


def test_cuda_without_a_gpu_is_refused(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert plan_execution(LARGE_DATA).device_name == "cpu"
    with pytest.raises(UserError, match="finds no GPU"):
        plan_execution(SMALL_DATA, device="cuda")


def test_run_that_exceeds_gpu_memory_uses_the_cpu_with_a_message(set_gpu_capacity):
    assert group_runs(plan_execution(LARGE_DATA), RUNS) == [RUNS]
    set_gpu_capacity(LARGE_DATA, 0.99)
    plan = plan_execution(LARGE_DATA)
    assert (plan.device_name, len(group_runs(plan, RUNS))) == ("cpu", 10)
    assert "Training on the CPU: gcn needs about" in plan.message


@pytest.fixture
def list_gpu_batches(set_gpu_capacity, monkeypatch):
    """A function that fits runs, and returns the seeds of each batch that had enough memory."""

    def list_batches(data, runs, estimated_run_count, max_run_count):
        def fit_mock_batch(trainer, task, folds, seeds):
            if len(seeds) > max_run_count:
                raise torch.OutOfMemoryError("CUDA out of memory.")
            batches.append(seeds)
            return list(map(partial(trainer.fit_run, task), folds, seeds))

        def make_cpu_trainer(network_class, graph, params, _device, **options):
            return Trainer(network_class, graph, params, devices.CPU, **options)

        def fit_runs(device):
            params = Params(train={"device": device, "max_epochs": 2})
            return [r.outputs for r in run_fit_job(make_estimator(params), data.fit_inputs, runs)]

        batches = []
        set_gpu_capacity(data, estimated_run_count + 0.5)
        monkeypatch.setattr(run_fitter, "fit_run_batch", fit_mock_batch)
        monkeypatch.setattr(run_fitter, "Trainer", make_cpu_trainer)
        assert np.array_equal(fit_runs("cuda"), fit_runs("cpu"))
        return batches

    return list_batches


@pytest.mark.parametrize(
    ("estimated_run_count", "max_run_count", "expected_sizes"),
    [(64, 64, [10]), (9, 64, [5, 5]), (64, 4, [3, 3, 2, 2])],
)
def test_batches_are_even_and_shrink_when_memory_runs_out(
    list_gpu_batches, estimated_run_count, max_run_count, expected_sizes
):
    batches = list_gpu_batches(SMALL_DATA, RUNS, estimated_run_count, max_run_count)
    assert list(map(len, batches)) == expected_sizes


def test_training_moves_to_the_cpu_when_one_run_exhausts_memory(list_gpu_batches, capsys):
    assert list_gpu_batches(SMALL_DATA, RUNS[:2], 64, 0) == []
    assert "continues with the CPU" in capsys.readouterr().out


def test_splits_with_different_classes_get_separate_batches(list_gpu_batches):
    data = prepare_data(make_planted_dataset(), Params(split={"kind": "per_class", "repeats": 2}))
    dataset = replace(data.dataset, task=Classification(("0", "1", "2", "rare")))
    dataset.labels[0], dataset.splits[:, 0] = 3, [TRAIN, TEST]
    runs = [Run(seed, seed % 2) for seed in range(4)]
    assert list_gpu_batches(data._replace(dataset=dataset), runs, 64, 64) == [[0, 2], [1, 3]]

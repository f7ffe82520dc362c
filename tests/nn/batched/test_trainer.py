"""The batched path, on the CPU, against the loop that trains one run at a time."""

import numpy as np
import pytest

from nodewise.config.schema import Params
from nodewise.data.dataset import PRIMARY_SPLIT, TEST
from nodewise.errors import UserError
from nodewise.nn.batched import loop
from nodewise.nn.replay import make_replaying_function
from nodewise.tasks.classification.metrics import compute_accuracy
from tests.helpers import change_test_labels, make_planted_dataset, prepare_data
from tests.nn.batched.cases import (
    NETWORKS,
    RUNS,
    TOLERANCE,
    assert_results_agree,
    assert_results_equal,
    fit_batch_on_cpu,
    fit_on_device,
    make_hub_data,
    make_noisy_data,
    make_params,
    make_stopping_params,
)


@pytest.mark.parametrize("network", NETWORKS)
@pytest.mark.parametrize("has_sparse_features", [False, True])
def test_batch_without_dropout_equals_single_runs(network, has_sparse_features):
    arguments = make_hub_data(has_sparse_features), make_params(network, 0.0)
    assert_results_agree(fit_batch_on_cpu(*arguments), fit_on_device("cpu", *arguments))


@pytest.mark.parametrize("network", NETWORKS)
def test_run_with_dropout_is_independent_of_its_batch(network):
    arguments = make_hub_data(True), make_params(network, 0.3)
    assert_results_agree(fit_batch_on_cpu(*arguments)[1:2], fit_batch_on_cpu(*arguments, RUNS[1:2]))


@pytest.mark.parametrize("network", NETWORKS)
@pytest.mark.parametrize("dropout", [0.0, 0.3])
def test_epoch_can_be_captured(network, dropout, monkeypatch):
    """Like a CUDA graph, a replay runs no Python and reads no value on the host."""

    def replay_calls(function, _device):
        yield function()
        replay = make_replaying_function(function)
        while True:
            yield replay()

    arguments = make_hub_data(False), make_params(network, dropout, trace=True)
    expected_results = fit_batch_on_cpu(*arguments)
    monkeypatch.setattr(loop, "repeat_calls", replay_calls)
    assert_results_agree(fit_batch_on_cpu(*arguments), expected_results)


@pytest.mark.parametrize("monitor", ["auto", "loss"])
@pytest.mark.parametrize("metric_name", ["accuracy", "macro_f1", "roc_auc", "average_precision"])
def test_each_run_stops_at_the_epoch_of_a_single_run(monitor, metric_name):
    params = make_stopping_params(monitor)
    data = make_noisy_data(metric_name)
    results, expected_results = fit_batch_on_cpu(data, params), fit_on_device("cpu", data, params)
    assert len({len(result.curve.epochs) for result in expected_results}) > 1
    assert_results_agree(results, expected_results)
    for actual, expected in zip(results, expected_results, strict=True):
        np.testing.assert_allclose(actual.curve.epochs, expected.curve.epochs, atol=TOLERANCE)
        assert np.array_equal(actual.curve.trace, expected.curve.trace)
        for name, weight in expected.predictor_state.items():
            np.testing.assert_allclose(actual.predictor_state[name], weight, atol=TOLERANCE)


def test_last_epoch_is_kept_without_validation():
    params = make_params("gcn", 0.0, max_epochs=40, patience=3).with_values({"split.val": 0})
    arguments = prepare_data(make_planted_dataset(), params), params, RUNS[::2]
    results = fit_batch_on_cpu(*arguments)
    assert [result.curve.kept_epoch for result in results] == [40, 40]
    assert_results_agree(results, fit_on_device("cpu", *arguments))


def test_run_is_independent_of_its_test_labels_that_another_run_trains_on():
    data, params = make_hub_data(False), make_params("gcn", 0.3)
    original = fit_batch_on_cpu(data, params)
    changed = fit_batch_on_cpu(data._replace(dataset=change_test_labels(data.dataset)), params)
    assert_results_equal(original[:1], changed[:1])
    assert not np.array_equal(original[1].outputs, changed[1].outputs)


def test_batch_with_dropout_learns_planted_partition():
    data = prepare_data(make_planted_dataset(300, signal=1.3))
    test = data.dataset.get_labels(TEST, PRIMARY_SPLIT)
    for result in fit_batch_on_cpu(data, Params(train={"max_epochs": 60}), RUNS[::2]):
        assert compute_accuracy(test.values, result.outputs[test.node_indices]) > 0.9


def test_infinite_loss_names_the_run():
    with pytest.raises(UserError, match="seed 42 is not finite at epoch"):
        fit_batch_on_cpu(make_hub_data(False), make_params("gcn", 0.0, lr=1e30))

"""What the estimators learn through `train_model`, and what their saved predictors do."""

from functools import cache

import numpy as np
import pytest

from nodewise.config.schema import Params
from nodewise.data.dataset import PRIMARY_SPLIT
from nodewise.data.matrices import build_adjacency
from nodewise.errors import UserError
from nodewise.estimators import load_predictor
from nodewise.pipeline.train import train_model
from tests.estimators.cases import NETWORK_CASES, make_case_params
from tests.helpers import (
    change_test_labels,
    compute_test_accuracy,
    make_planted_dataset,
    prepare_data,
    remove_edges,
)

CASES = [
    *NETWORK_CASES,
    "hop_trees",
    "graph_boosting",
    "graph_forest",
    "graph_kernel",
    "graph_linear",
    "graph_mlp",
]
DATA = prepare_data(make_planted_dataset(300, signal=1.3)).with_engineered()


def train_case(case, data=DATA):
    return train_model(*data, make_case_params(case, 80))


get_training_result = cache(train_case)


def get_outputs(result):
    return result.predictions.average_runs(PRIMARY_SPLIT)


@pytest.mark.parametrize("case", [case for case in CASES if case != "mlp"])
def test_model_beats_the_best_features_only_rule_on_a_planted_partition(case):
    features_only_accuracy = compute_test_accuracy(
        DATA.dataset, DATA.features.columns.values[:, :3]
    )
    accuracy = compute_test_accuracy(DATA.dataset, get_outputs(get_training_result(case)))
    assert accuracy > max(0.85, features_only_accuracy + 0.05)


def test_mlp_learns_from_features_and_ignores_edges():
    raw_dataset = make_planted_dataset(300, signal=4)
    data = prepare_data(raw_dataset)
    result = train_case("mlp", data)
    assert compute_test_accuracy(data.dataset, get_outputs(result)) > 0.9
    assert not result.predictions.uses_edges
    edgeless_result = train_case("mlp", prepare_data(remove_edges(raw_dataset)))
    assert np.array_equal(get_outputs(edgeless_result), get_outputs(result))


@pytest.mark.parametrize("case", CASES)
def test_training_is_deterministic_and_independent_of_test_labels(case):
    result = train_case(case, DATA._replace(dataset=change_test_labels(DATA.dataset)))
    assert np.array_equal(get_outputs(result), get_outputs(get_training_result(case)))


@pytest.mark.parametrize("case", CASES)
def test_saved_predictor_reproduces_the_training_outputs(case, tmp_path):
    result, known_labels = get_training_result(case), DATA.dataset.get_fold(PRIMARY_SPLIT).train
    result.predictors[0].save(tmp_path / "predictor")
    predictor = load_predictor(tmp_path / "predictor")
    outputs = predictor.predict(DATA.dataset.graph, DATA.features, known_labels)
    assert np.array_equal(outputs, get_outputs(result))


def test_h2gcn_refuses_a_distance_two_matrix_that_exceeds_memory():
    leaves = np.arange(1, 300_000)
    star = make_planted_dataset(300_000, mean_degree=0).replace_graph(
        adjacency=build_adjacency(0 * leaves, leaves, 300_000)
    )
    with pytest.raises(UserError, match=r"pairs at distance 2.* GB"):
        train_case("h2gcn", prepare_data(star))


@pytest.mark.parametrize("name", ["gprgnn", "cheb"])
def test_learned_filter_is_low_pass_on_cora_and_not_on_texas(load_public_source, name):
    def compute_low_to_high_gain_ratio(source_name):
        params = Params(runs={"count": 2}, model={"name": name})
        history = train_model(*prepare_data(load_public_source(source_name)), params).history
        gain = np.mean(history.learned_filter["spectrum"], 0)
        return gain[:5].mean() / gain[-20:].mean()

    assert compute_low_to_high_gain_ratio("cora") > 2
    assert compute_low_to_high_gain_ratio("texas") < 1.5

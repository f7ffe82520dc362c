"""Which labels affect which outputs, from the raw data set to the ensemble."""

from dataclasses import replace

import numpy as np
import pytest

from nodewise.data.dataset import PRIMARY_SPLIT, TEST, TRAIN, VAL
from nodewise.ensemble.building import build_ensemble
from nodewise.tasks.classification import UNLABELLED
from tests.ensemble.helpers import fit_all_members, make_params
from tests.helpers import make_planted_dataset, prepare_data

NODES = np.arange(120)
IS_BLANK = NODES >= 105
QUICK_MEMBERS = ["model", "graph_linear", "logreg"]


def make_raw_dataset(*subset_cycles):
    """Each source split repeats its cycle of subsets over the nodes."""
    dataset = make_planted_dataset(len(NODES), homophily=0.5)
    splits = np.int8([np.resize(cycle, len(NODES)) for cycle in subset_cycles])
    return replace(dataset, labels=np.where(IS_BLANK, UNLABELLED, dataset.labels), splits=splits)


def fit_ensemble(raw_dataset, members):
    params = make_params(members, train={"max_epochs": 10}, runs={"count": 2})
    data = prepare_data(raw_dataset, params).with_engineered()
    return build_ensemble(data.dataset, fit_all_members(data, params))


def assert_scored_outputs_equal(actual, expected, test_set, classes=slice(None)):
    assert np.array_equal(actual.result.splits[test_set], expected.result.splits[test_set])
    is_scored = np.isin(expected.result.splits[test_set], (VAL, TEST))
    for name in ("predictions", "no_edge_predictions"):
        outputs, expected_outputs = (
            getattr(each.result, name).outputs[test_set][is_scored] for each in (actual, expected)
        )
        assert np.array_equal(outputs[:, classes], expected_outputs)
    if test_set == PRIMARY_SPLIT:
        assert actual.main.weighting == expected.main.weighting
        assert actual.result.leaderboard == expected.result.leaderboard
        final_outputs = actual.result.final_outputs[:, classes]
        assert np.array_equal(final_outputs[is_scored], expected.result.final_outputs[is_scored])


def shift_test_labels(raw_dataset, test_set):
    is_shifted = (raw_dataset.splits[test_set] == TEST) & ~IS_BLANK
    labels = np.where(is_shifted, (raw_dataset.labels + 1) % 3, raw_dataset.labels)
    return replace(raw_dataset, labels=labels)


@pytest.mark.parametrize(
    "members", [QUICK_MEMBERS, pytest.param(["auto", "model"], marks=pytest.mark.slow)]
)
def test_test_labels_affect_only_the_refit(members):
    raw_dataset = make_raw_dataset([TRAIN, TRAIN, TRAIN, TEST])
    expected = fit_ensemble(raw_dataset, members)
    actual = fit_ensemble(shift_test_labels(raw_dataset, PRIMARY_SPLIT), members)
    assert_scored_outputs_equal(actual, expected, PRIMARY_SPLIT)
    np.testing.assert_equal(actual.main.get_state(), expected.main.get_state())
    is_changed = (actual.result.final_outputs != expected.result.final_outputs).any(1)
    assert np.array_equal(is_changed, IS_BLANK)


@pytest.mark.parametrize("second_subset", [VAL, pytest.param(TRAIN, marks=pytest.mark.slow)])
@pytest.mark.parametrize("test_set", [0, 1])
def test_each_of_overlapping_splits_ignores_its_own_test_labels(test_set, second_subset):
    """Without VAL in the source's splits, each of them is cut into folds."""
    cycle = [TRAIN, second_subset, TEST, TRAIN]
    raw_dataset, members = (
        make_raw_dataset(cycle, np.roll(cycle, 1)),
        [*QUICK_MEMBERS, "column_boosting"],
    )
    expected = fit_ensemble(raw_dataset, members)
    actual = fit_ensemble(shift_test_labels(raw_dataset, test_set), members)
    assert_scored_outputs_equal(actual, expected, test_set)
    other_outputs = (each.result.predictions.outputs[1 - test_set] for each in (actual, expected))
    assert not np.array_equal(*other_outputs)


def test_class_that_only_test_nodes_have_affects_only_the_refit():
    raw_dataset = make_raw_dataset([TRAIN, TRAIN, TRAIN, TEST])
    labels = np.select(
        [IS_BLANK, raw_dataset.splits[0] == TEST], [UNLABELLED, 0], raw_dataset.labels + 1
    )
    task = replace(raw_dataset.task, output_names=("new", *raw_dataset.task.output_names))
    actual = fit_ensemble(replace(raw_dataset, labels=labels, task=task), QUICK_MEMBERS)
    assert_scored_outputs_equal(
        actual, fit_ensemble(raw_dataset, QUICK_MEMBERS), PRIMARY_SPLIT, slice(1, None)
    )
    assert np.array_equal(actual.result.final_outputs[:, 0] > 0, IS_BLANK)


def test_labels_of_a_fold_do_not_affect_its_out_of_fold_outputs():
    """These members have no epoch count, which a fold's labels can affect."""
    params = make_params(["graph_linear", "label_propagation"])
    data = prepare_data(make_planted_dataset(len(NODES))).with_engineered()
    is_in_fold, labels = data.dataset.splits[1] == VAL, data.dataset.labels
    changed = replace(data.dataset, labels=np.where(is_in_fold, (labels + 1) % 3, labels))
    members = fit_all_members(data, params), fit_all_members(data._replace(dataset=changed), params)
    for expected, actual in zip(*members, strict=True):
        is_changed = (actual.outputs[PRIMARY_SPLIT] != expected.outputs[PRIMARY_SPLIT]).any(1)
        assert not is_changed[is_in_fold].any()
        assert is_changed[~is_in_fold].mean() > 0.9

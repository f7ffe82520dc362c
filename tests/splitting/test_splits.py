from dataclasses import replace

import numpy as np
import pytest

from nodewise.config.preprocess import Split
from nodewise.config.schema import Params
from nodewise.data.dataset import TEST, TRAIN, UNUSED, VAL
from nodewise.splitting.splits import count_folds, make_splits
from tests.helpers import make_planted_dataset, prepare_dataset


def test_stratified_split_has_exact_shares_in_any_row_order():
    dataset = make_planted_dataset(300)
    first, second, *_ = make_splits(dataset, Split(repeats=2))
    for label in range(3):
        assert np.bincount(first[dataset.labels == label]).tolist() == [0, 56, 14, 30]
    assert (first != second).mean() > 0.4
    order = np.random.default_rng(0).permutation(300)
    shuffled = replace(
        dataset.replace_graph(ids=[dataset.graph.ids[i] for i in order]),
        labels=dataset.labels[order],
    )
    assert np.array_equal(make_splits(shuffled, Split())[0], first[order])


@pytest.mark.parametrize(("val", "fold_count"), [(0.2, 5), (0.1, 10), (0.45, 2), (0.05, 1), (0, 1)])
def test_folds_validate_each_label_outside_the_test_set_once(val, fold_count):
    dataset = prepare_dataset(make_planted_dataset(300), Params(split=Split(val=val, repeats=2)))
    assert (dataset.fold_count, dataset.test_set_count) == (fold_count, 2)
    for test_set in range(2):
        splits = dataset.splits[dataset.list_splits(test_set)]
        assert ((splits == TEST) == (dataset.splits[test_set] == TEST)).all()
        if fold_count > 1:
            assert np.array_equal((splits == VAL).sum(0), splits[0] != TEST)


def test_a_source_validation_set_is_not_cut_into_folds():
    dataset = make_planted_dataset(90)
    subsets = np.repeat(np.int8([[TRAIN, VAL, TEST]]), 30, axis=1)
    assert np.array_equal(make_splits(replace(dataset, splits=subsets), Split()), subsets)
    subsets[subsets == VAL] = TRAIN
    assert (make_splits(replace(dataset, splits=subsets), Split()) == VAL).sum(1).tolist() == [
        12
    ] * 5


def test_folds_are_independent_of_a_class_that_only_test_nodes_have():
    subsets = np.repeat(np.int8([[TRAIN, TRAIN, TEST]]), 30, axis=1)
    dataset = replace(make_planted_dataset(90), splits=subsets)
    with_first_class = replace(dataset, labels=np.where(subsets[0] == TEST, 0, dataset.labels + 1))
    assert np.array_equal(make_splits(with_first_class, Split()), make_splits(dataset, Split()))


def test_removing_few_rows_reassigns_few_nodes():
    dataset = make_planted_dataset(900)
    truncated = replace(dataset.replace_graph(ids=dataset.graph.ids[9:]), labels=dataset.labels[9:])
    assert (make_splits(truncated, Split())[0] != make_splits(dataset, Split())[0, 9:]).sum() <= 9


def test_per_class_caps_training_set_and_keeps_small_classes_in_it():
    dataset = make_planted_dataset(300)
    dataset.labels[:4] = [3, 3, 4, -1]
    subsets = make_splits(dataset, Split(kind="per_class", per_class=5))[0]
    assert np.bincount(dataset.labels[subsets == TRAIN]).tolist() == [5, 5, 5, 2, 1]
    assert subsets[3] == UNUSED


@pytest.mark.parametrize("seed", range(20))
def test_split_partitions_random_labels_by_requested_shares(seed):
    generator = np.random.default_rng(seed)
    labels = generator.choice([-1, 0, 1, 2, 3], 120, p=[0.2, 0.4, 0.3, 0.08, 0.02]).astype(np.int32)
    val, test = generator.uniform(0.05, 0.45, 2)
    dataset, settings = (
        replace(make_planted_dataset(120), labels=labels),
        Split(val=val, test=test, seed=seed),
    )
    subsets, fold_count = make_splits(dataset, settings)[0], count_folds(dataset, settings)
    val = val if fold_count == 1 else (1 - test) / fold_count
    assert np.array_equal(subsets == UNUSED, labels < 0)
    for label in set(labels) - {-1}:
        class_subsets = subsets[labels == label]
        assert TRAIN in class_subsets
        if len(class_subsets) >= 10:
            assert abs((class_subsets == TEST).sum() - test * len(class_subsets)) <= 0.5
            assert abs((class_subsets == VAL).sum() - val * len(class_subsets)) <= 1.25

from dataclasses import replace

import numpy as np
import pytest

from nodewise.config.preprocess import Split
from nodewise.data.dataset import TEST, TRAIN, VAL
from nodewise.data.labels import NO_GROUP
from nodewise.errors import UserError
from nodewise.splitting.splits import make_splits
from tests.helpers import make_planted_dataset


def make_grouped_dataset(is_mixed, seed=0):
    """1,500 nodes in about 400 groups, with 10% ungrouped and a class of 5%."""
    generator = np.random.default_rng(seed)
    groups = generator.integers(400, size=1500)
    labels = generator.choice(3, 1500, p=[0.6, 0.35, 0.05])
    labels = labels if is_mixed else labels[groups]
    groups[::10] = NO_GROUP
    return replace(make_planted_dataset(1500), labels=labels, groups=groups)


def select_nodes(dataset, nodes):
    ids = [dataset.graph.ids[node] for node in nodes]
    return replace(
        dataset.replace_graph(ids=ids), labels=dataset.labels[nodes], groups=dataset.groups[nodes]
    )


def assert_groups_are_undivided(dataset, subsets):
    grouped = dataset.groups != NO_GROUP
    pairs = set(zip(dataset.groups[grouped], subsets[grouped], strict=True))
    assert len(pairs) == len(set(dataset.groups[grouped]))


@pytest.mark.parametrize("is_mixed", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_groups_are_undivided_and_classes_keep_their_shares(is_mixed, seed):
    dataset = make_grouped_dataset(is_mixed, seed)
    for subsets in make_splits(dataset, Split(repeats=2)):
        assert_groups_are_undivided(dataset, subsets)
        for label in range(3):
            class_subsets = subsets[dataset.labels == label]
            for subset, share in ((TEST, 0.3), (VAL, 0.7 / 5)):
                assert abs((class_subsets == subset).sum() - share * len(class_subsets)) <= 8


@pytest.mark.parametrize("is_mixed", [False, True])
def test_split_is_stable_under_permutation_renumbering_and_row_removal(is_mixed):
    dataset = make_grouped_dataset(is_mixed)
    expected = make_splits(dataset, Split())
    order = np.random.default_rng(0).permutation(len(dataset))
    renumbered = replace(
        dataset, groups=np.where(dataset.groups < 0, NO_GROUP, 999 - dataset.groups)
    )
    assert np.array_equal(make_splits(select_nodes(renumbered, order), Split()), expected[:, order])
    truncated_splits = make_splits(select_nodes(dataset, np.arange(1490)), Split())
    assert np.mean(truncated_splits != expected[:, :1490]) < 0.03


def test_singleton_groups_give_ungrouped_split():
    dataset = make_planted_dataset(300)
    grouped = replace(dataset, groups=np.arange(300)[::-1])
    assert np.array_equal(make_splits(grouped, Split()), make_splits(dataset, Split()))


def test_per_class_and_completed_source_split_do_not_divide_groups():
    dataset = make_grouped_dataset(is_mixed=False)
    (subsets,) = make_splits(dataset, Split(kind="per_class", per_class=5))
    assert_groups_are_undivided(dataset, subsets)
    assert all(5 <= count < 15 for count in np.bincount(dataset.labels[subsets == TRAIN]))
    source_splits = np.where(dataset.groups >= 300, TEST, TRAIN)[None]
    for subsets in make_splits(replace(dataset, splits=source_splits), Split()):
        assert VAL in subsets
        assert_groups_are_undivided(dataset, subsets)


def test_group_larger_than_test_share_is_assigned_to_training():
    dataset = replace(make_planted_dataset(300), groups=np.where(np.arange(300) < 135, 0, NO_GROUP))
    for subsets in make_splits(dataset, Split(val=0.05, repeats=20)):  # too small for folds
        assert set(subsets[:135]) == {TRAIN}
        assert np.bincount(subsets).tolist() == [0, 195, 15, 90]
    for subsets in make_splits(dataset, Split(repeats=20)):
        assert set(subsets[:135]) in ({TRAIN}, {VAL})
        assert np.count_nonzero(subsets == TEST) == 90


def test_empty_test_set_error_names_group_count():
    with pytest.raises(UserError, match="150 labelled nodes form 2 groups"):
        make_splits(replace(make_planted_dataset(), groups=np.arange(150) % 2), Split())

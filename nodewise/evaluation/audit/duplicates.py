"""Test nodes whose entity is also in the training set."""

import numpy as np
from scipy import sparse

from nodewise.data.dataset import PRIMARY_SPLIT, TEST, TRAIN, UNUSED, VAL, Dataset
from nodewise.data.features import FeatureMatrix
from nodewise.splitting.copies import hash_rows

MIN_REPORTED_SHARE = 0.005
MAX_COPY_COUNT = 3  # a row that occurs more often is a common value, not a copy
MAX_COMMON_SHARE = 0.05  # of the rows, for the rows to count as distinctive


def find_separated_groups(dataset: Dataset) -> list[str]:
    """A message if a split separates groups, which only a source's own split can do."""
    separated_count, test_count = _count_separated_nodes(dataset)
    if separated_count <= MIN_REPORTED_SHARE * test_count:
        return []
    return [
        f"The source's split separates groups: {separated_count:,} of {test_count:,} test nodes "
        "are a copy of a training or validation node, or share its group_column value. The test "
        "score may be too high for unseen entities. split.kind=stratified keeps groups together."
    ]


def describe_groups(dataset: Dataset) -> list[str]:
    """A message if the split has groups and keeps them together."""
    nodes = np.flatnonzero(dataset.splits[PRIMARY_SPLIT] != UNUSED)
    sizes = np.bincount(dataset.get_entity_indices(nodes))
    sizes = sizes[sizes > 1]
    if sizes.sum() <= MIN_REPORTED_SHARE * len(nodes) or _count_separated_nodes(dataset)[0]:
        return []
    return [
        f"{sizes.sum():,} of {len(nodes):,} labelled nodes form {len(sizes):,} groups (copies of a "
        "row, or values of group_column). No test node's group is in training, so the test score "
        "is that of unseen entities."
    ]


def _count_separated_nodes(dataset: Dataset) -> tuple[int, int]:
    """For the worst split: the count of test nodes whose group has a known label, and of all."""
    entities, counts = dataset.get_entity_indices(np.arange(len(dataset))), []
    for subsets in dataset.splits[: dataset.test_set_count]:
        known_entities = entities[np.isin(subsets, (TRAIN, VAL))]
        is_separated = np.isin(entities[subsets == TEST], known_entities)
        counts.append((int(is_separated.sum()), len(is_separated)))
    return max(counts)


def find_equal_rows(
    dataset: Dataset, columns: FeatureMatrix, simple_graph: sparse.csr_array
) -> list[str]:
    """A message for possible copies that have too few columns to be grouped.

    Equal rows are suspect only where rows are otherwise distinctive, or share their neighbours too.
    """
    train = (dataset.splits[dataset.list_splits(PRIMARY_SPLIT)] == TRAIN).any(0)  # in any fold
    test = dataset.get_nodes(TEST, PRIMARY_SPLIT)
    hashes = hash_rows(columns.values)
    _, indices, counts = np.unique(hashes, return_inverse=True, return_counts=True)
    is_common = (counts[indices] > MAX_COPY_COUNT) | (hashes == 0)
    is_distinctive = is_common.mean() < MAX_COMMON_SHARE
    is_suspect = ~is_common if is_distinctive else np.diff(simple_graph.indptr) > 1
    if not is_distinctive:
        hashes += hash_rows(simple_graph)
    equal_count = np.count_nonzero(np.isin(hashes[test], hashes[train]) & is_suspect[test])
    message = (
        f"{equal_count:,} of {len(test):,} test nodes have the same features"
        f"{'' if is_distinctive else ' and neighbours'} as a training node. If they are "
        "duplicates, the test score is too high: merge them, or name their entity with "
        "--group-column."
    )
    return [message] if equal_count > MIN_REPORTED_SHARE * len(test) else []

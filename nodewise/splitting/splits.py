"""Assign the labelled nodes to the training, validation and test subsets."""

from typing import NamedTuple, Self

import numpy as np
from xxhash import xxh3_64_intdigest

from nodewise.config.preprocess import Split
from nodewise.data.dataset import SUBSET_NAMES, TEST, TRAIN, UNUSED, VAL, Dataset
from nodewise.errors import UserError

MIN_SPLIT_ENTITY_COUNT = 3  # a class with fewer entities is assigned to training entirely
UNASSIGNED = -1
MAX_FOLD_COUNT = 10


def count_folds(dataset: Dataset, settings: Split) -> int:
    """`Dataset.fold_count` for a source's data set. It is 1 if the validation set is fixed."""
    has_own_val = settings.kind == "source" and np.any(dataset.splits == VAL)
    if has_own_val or settings.kind == "per_class" or not settings.val:
        return 1
    fold_count = round(1 / settings.val)
    return fold_count if fold_count <= MAX_FOLD_COUNT else 1


def make_splits(dataset: Dataset, settings: Split) -> np.ndarray:
    """`Dataset.splits`: a row for each split, with each node's subset. Groups are not divided."""
    seeds = range(settings.seed, settings.seed + settings.repeats)
    is_labelled, fold_count = dataset.is_labelled, count_folds(dataset, settings)
    val_share = settings.val if fold_count == 1 else 0
    if settings.kind == "source" and len(dataset.splits):
        source_splits = np.where(is_labelled, dataset.splits, UNUSED).astype(np.int8)
        seeded_splits = [
            (split, seed)
            for subsets in source_splits
            for split, seed in _complete_source_split(dataset, subsets, settings, val_share, seeds)
        ]
    else:
        all_train = np.where(is_labelled, TRAIN, UNUSED).astype(np.int8)
        max_train_count = settings.per_class if settings.kind == "per_class" else len(dataset)
        shares = settings.test, val_share
        seeded_splits = [
            (_make_stratified_split(dataset, all_train, *shares, seed, max_train_count), seed)
            for seed in seeds
        ]
    splits = [subsets for subsets, _ in seeded_splits]
    if fold_count > 1:
        folds = [_assign_folds(dataset, *pair, fold_count) for pair in seeded_splits]
        splits = [
            np.where(node_folds == fold, np.int8(VAL), subsets)
            for fold in range(fold_count)
            for subsets, node_folds in zip(splits, folds, strict=True)
        ]
    for subsets in splits:
        if len(np.unique(dataset.labels[subsets == TRAIN])) < 2:
            raise UserError(
                f"The training set has fewer than two {dataset.task.label_noun}. Label more nodes."
            )
        if not np.any(subsets == TEST):
            raise UserError(_describe_empty_test_set(dataset, settings))
    return np.stack(splits)


def _describe_empty_test_set(dataset: Dataset, settings: Split) -> str:
    nodes = np.flatnonzero(dataset.is_labelled)
    message = (
        f"The test set is empty: split.test={settings.test}, labelled nodes={len(nodes):,}. "
        "Label more nodes, or raise split.test."
    )
    entity_count = dataset.get_entity_indices(nodes).max() + 1
    if entity_count == len(nodes):
        return message
    return (
        f"{message} The {len(nodes):,} labelled nodes form {entity_count:,} groups (copies of a "
        f"row, or values of group_column), and a class needs {MIN_SPLIT_ENTITY_COUNT} to be split."
    )


def _complete_source_split(
    dataset: Dataset, subsets: np.ndarray, settings: Split, val_share: float, seeds: range
) -> list[tuple[np.ndarray, int]]:
    """A source's split and a seed, for each seed. Missing subsets come from its training nodes."""
    if settings.val == 0:
        subsets[subsets == VAL] = UNUSED
    test_share = 0 if np.any(subsets == TEST) else settings.test
    needs_val = settings.val > 0 and not np.any(subsets == VAL)
    if not test_share and not needs_val:
        return [(subsets, seeds[0])]
    shares = test_share, val_share * needs_val
    return [
        (_make_stratified_split(dataset, subsets, *shares, seed, len(dataset)), seed)
        for seed in seeds
    ]


class _TrainingEntities(NamedTuple):
    """The training nodes of a split, as entities: groups and ungrouped nodes."""

    nodes: np.ndarray
    entities: np.ndarray  # of each node
    hashes: np.ndarray  # of each entity
    # Each stratum's rank, which no test label affects, and its nodes' entities. Rarest first.
    by_stratum: list[tuple[int, np.ndarray]]

    @classmethod
    def from_split(cls, dataset: Dataset, subsets: np.ndarray, seed: int) -> Self:
        nodes = np.flatnonzero(subsets == TRAIN)
        entities = dataset.get_entity_indices(nodes)
        strata = dataset.task.get_strata(dataset.labels[nodes])
        hashes = _hash_entities(
            [dataset.graph.ids[node] for node in nodes.tolist()], entities, seed
        )
        order = np.argsort(strata, kind="stable")
        starts = np.unique(strata[order], return_index=True)[1]
        pairs = enumerate(np.split(entities[order], starts)[1:])
        return cls(nodes, entities, hashes, sorted(pairs, key=lambda pair: len(pair[1])))


def _assign_folds(dataset: Dataset, subsets: np.ndarray, seed: int, fold_count: int) -> np.ndarray:
    """Each node's fold: consecutive ranges of each class's training entities, in hash order.

    It is `fold_count` for a node in no fold. The only entity of a class is always trained on.
    """
    nodes, entities, hashes, by_stratum = _TrainingEntities.from_split(dataset, subsets, seed)
    entity_folds = np.full(len(hashes), UNASSIGNED, np.int8)
    for stratum, class_entities in by_stratum:
        members, sizes = np.unique(class_entities, return_counts=True)
        is_unassigned = entity_folds[members] == UNASSIGNED
        if len(members) == 1:
            entity_folds[members] = fold_count
        elif is_unassigned.any():
            # Each class starts at another fold, which spreads the small ones over all folds.
            folds = (np.arange(fold_count) + stratum) % fold_count
            assigned_counts = np.bincount(
                entity_folds[members[~is_unassigned]], sizes[~is_unassigned], fold_count
            )
            ends = np.maximum(sizes.sum() / fold_count - assigned_counts[folds], 0).cumsum()
            order = np.argsort(hashes[members[is_unassigned]])
            members, sizes = members[is_unassigned][order], sizes[is_unassigned][order]
            midpoints = (sizes.cumsum() - sizes / 2) * ends[-1] / sizes.sum()
            entity_folds[members] = folds[ends.searchsorted(midpoints)]
    node_folds = np.full(len(dataset), fold_count, np.int8)
    node_folds[nodes] = entity_folds[entities]
    return node_folds


def _make_stratified_split(
    dataset: Dataset,
    subsets: np.ndarray,
    test_share: float,
    val_share: float,
    seed: int,
    max_train_count: int,
) -> np.ndarray:
    """Move `test_share` and `val_share` of each class out of training, by whole entities.

    Entities are ranked by a hash of an id, so row order does not matter, and a few new rows move
    only the few entities at the boundaries. The rarest class is assigned first, and a later class
    fills what its mixed groups have left of its shares.
    """
    train_nodes, entities, hashes, by_stratum = _TrainingEntities.from_split(dataset, subsets, seed)
    entity_subsets = np.full(len(hashes), UNASSIGNED, np.int8)
    for _, class_entities in by_stratum:
        members, sizes = np.unique(class_entities, return_counts=True)
        is_unassigned = entity_subsets[members] == UNASSIGNED
        if len(members) < MIN_SPLIT_ENTITY_COUNT:
            entity_subsets[members[is_unassigned]] = TRAIN
            continue
        assigned_counts = np.bincount(
            entity_subsets[members[~is_unassigned]], sizes[~is_unassigned], len(SUBSET_NAMES)
        )
        test_count, val_count = (
            int(len(class_entities) * share + 0.5) for share in (test_share, val_share)
        )
        members, sizes = members[is_unassigned], sizes[is_unassigned]
        # An entity that exceeds the whole test share is ranked last, and so is used for training.
        order = np.lexsort((hashes[members], sizes > max(test_count, 1)))
        counts = test_count - assigned_counts[TEST], val_count - assigned_counts[VAL]
        entity_subsets[members[order]] = _assign_subsets(
            sizes[order],
            *counts,
            max_train_count - assigned_counts[TRAIN],
            not assigned_counts[TRAIN],
        )
    subsets = subsets.copy()
    subsets[train_nodes] = entity_subsets[entities]
    return subsets


def _assign_subsets(
    sizes: np.ndarray, test_count: int, val_count: int, max_train_count: int, needs_train: bool
) -> np.ndarray:
    """The subset of each entity, in order: the one whose range contains the entity's midpoint."""
    midpoints = sizes.cumsum() - sizes / 2
    test_end = max(test_count, 0)
    subsets = np.select(
        [midpoints < test_end, midpoints < test_end + max(val_count, 0)], [TEST, VAL], TRAIN
    )
    if needs_train:
        subsets[-1:] = TRAIN
    train_sizes = sizes * (subsets == TRAIN)
    subsets[(subsets == TRAIN) & (train_sizes.cumsum() - train_sizes >= max_train_count)] = UNUSED
    return subsets


def _hash_entities(ids: list[str], entities: np.ndarray, seed: int) -> np.ndarray:
    """The hash of each entity's first id by length and text, which newer ids seldom precede."""
    first_ids = np.empty(entities.max(initial=-1) + 1, object)
    first_ids[entities] = ids
    for index in np.flatnonzero(np.bincount(entities)[entities] > 1).tolist():
        candidates = first_ids[entities[index]], ids[index]
        first_ids[entities[index]] = min(candidates, key=lambda text: (len(text), text))
    hashes = (xxh3_64_intdigest(text.encode(), seed) for text in first_ids.tolist())
    return np.fromiter(hashes, np.uint64, len(first_ids))

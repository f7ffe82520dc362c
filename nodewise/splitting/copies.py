"""Find the nodes that are copies of one entity, so that a split can keep them together.

Copies have equal values in every feature column. So do unrelated nodes where the columns are few or
coarse, and therefore equal rows count as copies only if there are far more of them than expected by
chance. Very distinctive rows may differ in their dates, as in repeated exports of one record. No
label is read, and the result does not depend on row order.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.special import pdtrc

from nodewise.data.dataset import Dataset
from nodewise.data.labels import NO_GROUP
from nodewise.data.matrices import Matrix

# A row that repeats more often than both limits is a common profile, not an entity.
MAX_COPY_COUNT, MAX_COPY_SHARE = 10, 0.02
MAX_CHANCE_SHARE = 0.25  # of the accepted pairs of equal rows
SIGNIFICANCE_LEVEL = 1e-4  # low, since every rank is tested
CERTAIN_CHANCE_COUNT = 1e-12  # below this, no dependence between columns explains a match
MAX_UNDATED_CHANCE_COUNT = 1e-6  # for rows that differ in dates; about four measurements
ENTRY_EVIDENCE_WEIGHT = 0.5  # words and tags are correlated, so each counts less than a column
MAX_DENSE_COLUMN_COUNT = 64  # bounds the time; further columns must be equal, but add no evidence


class _ColumnStatistics(NamedTuple):
    shares: np.ndarray  # for each row, the probability that another row has its value
    is_blank: np.ndarray
    hashes: np.ndarray  # the column's term in each row's hash


def find_groups(dataset: Dataset) -> np.ndarray:
    """`Dataset.groups` for an unencoded `dataset`: its own groups, merged with its copies."""
    candidates = dataset.groups, _find_copies(dataset), _find_copies_ignoring_dates(dataset)
    groupings = [groups for groups in candidates if len(groups)]
    if len(groupings) < 2:
        return groupings[0] if groupings else dataset.groups
    sources, targets = np.hstack([_make_group_edges(groups) for groups in groupings])
    adjacency = sparse.coo_array(
        (np.ones(len(sources)), (sources, targets)), (len(dataset), len(dataset))
    )
    components = connected_components(adjacency, directed=False)[1]
    return np.where(_count_occurrences(components) > 1, components, NO_GROUP).astype(np.int32)


def hash_rows(matrix: Matrix) -> np.ndarray:
    """A uint64 hash of each row, which is 0 for a zero row.

    It is a sum modulo 2**64, so it does not depend on the order of the stored entries.
    """
    if isinstance(matrix, np.ndarray):
        half_words = np.ascontiguousarray(matrix).view(np.uint16)
        return np.einsum("ij,j->i", half_words, _draw_hashes(half_words.shape[1]))
    bits = matrix.data.view(np.uint32).astype(np.uint64)
    bits ^= bits >> np.uint64(16)  # the trailing zeros of a float would shorten the hash
    entries = bits, matrix.indices, matrix.indptr
    return sparse.csr_array(entries, matrix.shape) @ _draw_hashes(matrix.shape[1])


def _find_copies_ignoring_dates(dataset: Dataset) -> np.ndarray:
    names = [] if dataset.graph.columns is None else dataset.graph.columns.column_names
    date_names = [name for name in names if dataset.schema["columns"][name]["kind"] == "date"]
    if not date_names:
        return np.zeros(0, np.int32)
    undated_dataset = dataset.replace_graph(columns=dataset.graph.columns.drop_columns(date_names))
    return _find_copies(undated_dataset, MAX_UNDATED_CHANCE_COUNT)


def _find_copies(dataset: Dataset, max_chance_count: float = 1.0) -> np.ndarray:
    """An index for each set of copies and NO_GROUP elsewhere, or an empty array.

    A row that is expected to equal more than `max_chance_count` others by chance is not a copy.
    """
    no_copies = np.zeros(0, np.int32)
    row_hashes = np.zeros(len(dataset), np.uint64)
    if dataset.graph.vectors.shape[1]:
        row_hashes += hash_rows(dataset.graph.vectors)
    for *_, hashes in _iterate_table_columns(dataset):
        row_hashes += hashes
    match_counts = _count_occurrences(row_hashes) - 1
    is_eligible = match_counts < max(MAX_COPY_COUNT, MAX_COPY_SHARE * len(dataset))
    if not match_counts[is_eligible].any():
        return no_copies

    chance_counts = _estimate_chance_matches(dataset)
    # Rank 0 is the most distinctive row. Ineligible rows are in no total.
    thresholds, ranks = np.unique(chance_counts[is_eligible], return_inverse=True)

    def count_pairs_by_rank(counts: np.ndarray) -> np.ndarray:
        return np.bincount(ranks, counts[is_eligible]).cumsum() / 2

    observed, expected = count_pairs_by_rank(match_counts), count_pairs_by_rank(chance_counts)
    for implied_counts in _iterate_implied_matches(dataset, row_hashes):
        expected = np.maximum(expected, count_pairs_by_rank(implied_counts))
    is_significant = pdtrc(observed - 1, expected) < SIGNIFICANCE_LEVEL  # Poisson's upper tail
    is_accepted = is_significant & (expected <= MAX_CHANCE_SHARE * observed) & (thresholds < 1)
    threshold = min(thresholds[is_accepted].max(initial=CERTAIN_CHANCE_COUNT), max_chance_count)
    is_copy = is_eligible & (match_counts > 0) & (chance_counts <= threshold)
    if not is_copy.any():
        return no_copies
    groups = np.full(len(dataset), NO_GROUP, np.int32)
    groups[is_copy] = np.unique(row_hashes[is_copy], return_inverse=True)[1]
    return groups


def _estimate_chance_matches(dataset: Dataset) -> np.ndarray:
    """For each row, the expected number of other rows that equal it if columns are independent.

    Blanks and the zeros of sparse features are no evidence.
    """
    shares = np.ones(len(dataset))
    if isinstance(dataset.graph.vectors, sparse.csr_array) and dataset.graph.vectors.nnz:
        shares = _compute_entry_shares(dataset.graph.vectors)
    for column in _iterate_columns(dataset):
        shares *= np.where(column.is_blank, 1, column.shares)
    return (len(dataset) - 1) * shares


def _iterate_implied_matches(dataset: Dataset, row_hashes: np.ndarray) -> Iterator[np.ndarray]:
    """For each column, the chance matches of each row if only that column is independent.

    Dependent columns, such as city and state, give more equal rows than independent ones. They
    also give rows that differ in just one other column, which copies do not.
    """
    equal_counts = _count_occurrences(row_hashes)
    for column in _iterate_columns(dataset):
        near_counts = _count_occurrences(row_hashes - column.hashes) - equal_counts
        yield near_counts * column.shares / np.maximum(1 - column.shares, 1 / len(dataset))


def _iterate_columns(dataset: Dataset) -> Iterator[_ColumnStatistics]:
    """The table's columns, and then those of dense features."""
    for name, values, codes, hashes in _iterate_table_columns(dataset):
        shares, is_blank_value = _compute_value_shares(codes), codes == 0
        if dataset.schema["columns"][name]["kind"] == "text":
            from nodewise.features.encoding import count_terms

            word_counts = count_terms(values.fill_null(""), use_ngrams=False)[0]
            shares = np.where(is_blank_value, shares, _compute_entry_shares(word_counts))
        yield _ColumnStatistics(shares, is_blank_value, hashes)
    if isinstance(dataset.graph.vectors, np.ndarray):
        is_zero_row = np.count_nonzero(dataset.graph.vectors, axis=1) == 0
        factors = _draw_hashes(2 * dataset.graph.vectors.shape[1]).reshape(-1, 2)
        for numbers, factor_pair in zip(
            dataset.graph.vectors.T[:MAX_DENSE_COLUMN_COUNT], factors, strict=False
        ):
            hashes = numbers.copy().view(np.uint16).reshape(-1, 2) @ factor_pair  # as in hash_rows
            yield _ColumnStatistics(_compute_value_shares(numbers), is_zero_row, hashes)


def _iterate_table_columns(dataset: Dataset) -> Iterator[tuple[str, Any, np.ndarray, np.ndarray]]:
    """Each column's name, Arrow values, value codes (0 for a blank) and hashes."""
    if dataset.graph.columns is None:
        return
    from nodewise.features.encoding import is_blank

    for seed, name in enumerate(dataset.graph.columns.column_names, 1):
        values = dataset.graph.columns[name].combine_chunks()
        indices = values.dictionary_encode().indices.fill_null(0).to_numpy()
        codes = np.where(is_blank(values), 0, indices + 1)
        yield name, values, codes, _draw_hashes(codes.max() + 1, seed)[codes]


def _compute_value_shares(values: np.ndarray) -> np.ndarray:
    """For each row, the share of the other rows that have its value."""
    return (_count_occurrences(values) - 1) / (len(values) - 1)


def _compute_entry_shares(matrix: sparse.csr_array) -> np.ndarray:
    """For each row, the probability that another row has all of its entries."""
    is_stored = matrix.astype(bool).astype(float)
    column_shares = (is_stored.sum(0) - 1) / (matrix.shape[0] - 1)
    return np.exp(ENTRY_EVIDENCE_WEIGHT * (is_stored @ np.log(np.maximum(column_shares, 1e-300))))


def _make_group_edges(groups: np.ndarray) -> np.ndarray:
    """The 2-by-n edges from each grouped node to the first node of its group."""
    nodes = np.flatnonzero(groups != NO_GROUP)
    _, first_indices, indices = np.unique(groups[nodes], return_index=True, return_inverse=True)
    return np.stack([nodes, nodes[first_indices[indices]]])


def _count_occurrences(values: np.ndarray) -> np.ndarray:
    """For each value, how often it occurs."""
    if values.dtype.kind == "i":  # codes and component indices, which are small
        return np.bincount(values)[values]
    _, indices, counts = np.unique(values, return_inverse=True, return_counts=True)
    return counts[indices]


def _draw_hashes(count: int, seed: int = 0) -> np.ndarray:
    return np.random.default_rng(seed).integers(2**64, size=count, dtype=np.uint64)

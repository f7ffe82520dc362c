"""The rivals' hand-built graph features. This module shares no code with nodewise."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.linalg import eigsh
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize, quantile_transform

MAX_COLUMN_COUNT = 200  # wider tables are reduced by an SVD
SVD_COMPONENT_COUNT = 64
EIGENVECTOR_COUNT = 32
FIXED_POINT_SCALE = 2**24
VALUE_SCALE = 2**16  # integer steps for each standard deviation of a numeric label


def build_graph_features(nodes: pd.DataFrame, edges: pd.DataFrame) -> np.ndarray:
    """One row for each node, from a case's tables. A numeric `label` column is for regression."""
    adjacency = build_adjacency(nodes["id"], edges)
    degrees = adjacency.sum(axis=1)
    mean_operator = sparse.diags_array(1 / np.maximum(degrees, 1)) @ adjacency
    own_features = np.column_stack(
        [
            *encode_columns(nodes.drop(columns=["id", "label"])),
            np.log1p(degrees),
            np.log(len(nodes) * compute_pagerank(mean_operator)),
        ]
    )
    one_hop_means = mean_operator @ own_features
    blocks = [
        own_features,
        one_hop_means,
        mean_operator @ one_hop_means,
        compute_eigenvectors(adjacency),
        build_value_features(adjacency, nodes["label"].to_numpy())
        if pd.api.types.is_float_dtype(nodes["label"])
        else build_label_features(adjacency, pd.get_dummies(nodes["label"]).to_numpy(np.int64)),
    ]
    return np.hstack(blocks).astype(np.float32)


def build_adjacency(node_ids: pd.Series, edges: pd.DataFrame) -> sparse.csr_array:
    """The simple undirected graph, with integer entries."""
    index = pd.Index(node_ids)
    edges = edges[edges["source"] != edges["target"]]
    endpoints = index.get_indexer(edges["source"]), index.get_indexer(edges["target"])
    directed = sparse.csr_array((np.ones(len(edges)), endpoints), shape=(len(index),) * 2)
    return (directed + directed.T > 0).astype(np.int64)


def encode_columns(columns: pd.DataFrame) -> list[np.ndarray]:
    """Blocks of features: normal quantiles of numbers, one-hot categories, and SVDs of text."""
    if columns.shape[1] > MAX_COLUMN_COUNT:
        return [_reduce_dimension(sparse.csr_array(columns.to_numpy(float)))]
    blocks = []
    for _, column in columns.items():
        if not pd.api.types.is_numeric_dtype(column):
            is_text = column.nunique() > MAX_COLUMN_COUNT
            blocks.append(_encode_text(column) if is_text else pd.get_dummies(column).to_numpy())
            continue
        values = column.to_numpy(float)[:, None]
        if column.nunique() > 2:
            values = quantile_transform(
                values,
                n_quantiles=min(1000, len(values)),
                output_distribution="normal",
                random_state=0,
            )
        blocks.append(np.nan_to_num(values))
        if column.hasnans:
            blocks.append(np.isnan(values))
    return blocks


def _encode_text(column: pd.Series) -> np.ndarray:
    vectorizers = (
        TfidfVectorizer(min_df=2, sublinear_tf=True),
        TfidfVectorizer(min_df=2, sublinear_tf=True, analyzer="char_wb", ngram_range=(3, 4)),
    )
    texts = column.fillna("")
    return _reduce_dimension(sparse.hstack([each.fit_transform(texts) for each in vectorizers]))


def _reduce_dimension(matrix: sparse.sparray) -> np.ndarray:
    return TruncatedSVD(SVD_COMPONENT_COUNT, random_state=0).fit_transform(matrix)


def compute_pagerank(mean_operator: sparse.csr_array, damping: float = 0.85) -> np.ndarray:
    node_count = mean_operator.shape[0]
    ranks = np.full(node_count, 1 / node_count)
    for _ in range(50):
        ranks = damping * (mean_operator.T @ ranks)
        ranks += (1 - ranks.sum()) / node_count
    return ranks


def compute_eigenvectors(adjacency: sparse.csr_array) -> np.ndarray:
    """The leading eigenvectors of the degree-regularised adjacency, with rows of unit length."""
    degrees = adjacency.sum(axis=1)
    scaling = sparse.diags_array((degrees + degrees.mean()) ** -0.5)
    initial_vector = np.random.default_rng(0).normal(size=len(degrees))
    operator = scaling @ adjacency @ scaling
    _, vectors = eigsh(operator, EIGENVECTOR_COUNT, which="LA", v0=initial_vector, tol=1e-6)
    # Components without a leading eigenvector have only rounding noise, which must not be scaled.
    vectors[np.linalg.norm(vectors, axis=1) < 1e-8] = 0
    return normalize(vectors)


def build_label_features(adjacency: sparse.csr_array, one_hot: np.ndarray) -> np.ndarray:
    """The log count of labelled neighbours, and the class shares over one and two hops."""
    hop_counts = _sum_over_hops(adjacency, one_hot)
    shares = [normalize(counts, "l1") for counts in hop_counts]
    return np.column_stack([np.log1p(hop_counts[0].sum(axis=1)), *shares])


def build_value_features(adjacency: sparse.csr_array, labels: np.ndarray) -> np.ndarray:
    """Like `build_label_features`, with the mean standardised label. NaN is unlabelled."""
    scores = np.nan_to_num((labels - np.nanmean(labels)) / np.nanstd(labels))
    rows = np.column_stack([~np.isnan(labels), np.round(VALUE_SCALE * scores)]).astype(np.int64)
    hop_sums = _sum_over_hops(adjacency, rows)
    means = [sums[:, 1] / np.maximum(sums[:, 0], 1) / VALUE_SCALE for sums in hop_sums]
    return np.column_stack([np.log1p(hop_sums[0][:, 0]), *means])


def _sum_over_hops(adjacency: sparse.csr_array, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The sums of integer `rows` over the other nodes at one hop, and at two.

    A two-hop path is weighted by the inverse degree of its middle node. The weights are integers,
    so subtracting the paths that return to a node removes its own label without rounding residue.
    """
    one_hop_sums = adjacency @ rows
    weights = FIXED_POINT_SCALE // np.maximum(adjacency.sum(axis=1, dtype=np.int64), 1)[:, None]
    return one_hop_sums, adjacency @ (weights * one_hop_sums) - (adjacency @ weights) * rows

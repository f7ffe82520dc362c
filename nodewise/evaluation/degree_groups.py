"""The groups of metrics/groups.csv that every task has."""

from itertools import pairwise

import numpy as np
from scipy import sparse

DEGREE_BIN_EDGES = (1, 2, 3, 6, 11, 31, 101)


def make_degree_masks(simple_graph: sparse.csr_array) -> dict[tuple[str, str], np.ndarray]:
    """A boolean mask over the nodes for each pair of a criterion and a group name."""
    degrees = np.diff(simple_graph.indptr)
    masks = {("connection", "isolated"): degrees == 0, ("connection", "connected"): degrees > 0}
    for low, high in pairwise(DEGREE_BIN_EDGES):
        name = str(low) if high == low + 1 else f"{low} to {high - 1}"
        masks["degree", name] = (low <= degrees) & (degrees < high)
    masks["degree", f"over {high - 1}"] = degrees >= high
    return masks

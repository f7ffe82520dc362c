"""The ranks that split conformal prediction uses, for every task."""

import math

ROUNDING_TOLERANCE = 1e-9


def compute_min_node_count(coverage: float) -> int:
    """The fewest calibration nodes that guarantee `coverage` on one side: 9 for 0.9."""
    return math.ceil((1 - ROUNDING_TOLERANCE) / (1 - coverage)) - 1


def count_allowed_misses(node_count: int, coverage: float) -> int:
    """The rank, from 1, of the calibration score that a further node reaches with `coverage`.

    It is 0 if `node_count` is below `compute_min_node_count`.
    """
    return math.floor((node_count + 1) * (1 - coverage) + ROUNDING_TOLERANCE)

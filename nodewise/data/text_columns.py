"""Arrow text columns from boolean matrices."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa


def join_names(members: np.ndarray, names: Sequence[str]) -> pa.Array:
    """For each row of the boolean matrix `members`, its `names` joined by "|", or null if none."""
    # Each distinct row is formatted once.
    packed = np.ascontiguousarray(np.packbits(members, axis=1))
    rows = packed.view(f"V{packed.shape[1]}").ravel()
    _, first_indices, inverse_indices = np.unique(rows, return_index=True, return_inverse=True)
    texts = [
        "|".join(names[i] for i in np.flatnonzero(members[row]).tolist()) or None
        for row in first_indices
    ]
    return pa.array(texts, pa.string()).take(inverse_indices)

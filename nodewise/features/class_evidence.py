"""Known labels through shared features: naive Bayes on sparse rows, such as words or neighbours.

Compressing wide columns loses their rare features, which can be the most informative.
"""

import numpy as np
from scipy import sparse

PRIOR_NODE_COUNT = 3  # for each feature, with the classes' overall shares
TEMPERATURE = 0.25  # for a row with one entry; it grows with the square root of the mean count


def compute_log_evidence(rows: sparse.csr_array, one_hot: np.ndarray) -> np.ndarray:
    """Nodes by classes: the tempered log likelihood of each of `rows`, which have unit length.

    A node without a known label has a row of zeros in `one_hot`.
    """
    class_sizes = one_hot.sum(0) + np.float32(0.1)
    prior, entry_count = class_sizes / class_sizes.sum(), max(rows.nnz, 1)
    smoothing = np.float32(PRIOR_NODE_COUNT * (rows.data.sum() or 1) / entry_count)
    log_ratios = rows.T @ one_hot  # features by classes, and so updated in place
    totals = log_ratios.sum(1, keepdims=True)
    log_ratios /= prior
    log_ratios += smoothing
    log_ratios /= totals + smoothing
    temperature = TEMPERATURE * max(entry_count / rows.shape[0], 1) ** 0.5
    return rows @ np.log(log_ratios, out=log_ratios) / np.float32(temperature)

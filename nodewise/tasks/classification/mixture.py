"""The weights of a mixture of class probabilities, by expectation maximisation."""

import numpy as np

from nodewise.tasks.classification.metrics import MIN_PROBABILITY

# A Dirichlet prior of this many nodes for each member. With few validation nodes it keeps the
# weights near equal, which predicts better than greedy selection (Caruana et al., 2004) does.
PRIOR_NODE_COUNT = 1.0
MAX_STEP_COUNT, TOLERANCE = 500, 1e-4


def fit_mixture_weights(labels: np.ndarray, probabilities: list[np.ndarray]) -> np.ndarray:
    """The most probable weights, given each member's `probabilities` for the nodes of `labels`."""
    true_entries = np.arange(len(labels)), labels
    likelihoods = np.maximum([each[true_entries] for each in probabilities], MIN_PROBABILITY)
    likelihoods, weights = (
        likelihoods.astype(float),
        np.full(len(likelihoods), 1 / len(likelihoods)),
    )
    for _ in range(MAX_STEP_COUNT):
        # einsum, since the last bits of a BLAS product depend on the number of threads.
        mixture = np.einsum("m,mn->n", weights, likelihoods)
        counts = weights * np.einsum("mn,n->m", likelihoods, 1 / mixture) + PRIOR_NODE_COUNT
        previous_weights, weights = weights, counts / counts.sum()
        if abs(weights - previous_weights).max() < TOLERANCE:
            break
    # A member that accounts for less than half a node owes its weight to the prior alone.
    weights[counts < min(PRIOR_NODE_COUNT + 0.5, counts.max())] = 0
    return weights / weights.sum()

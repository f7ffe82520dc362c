"""t-SNE, van der Maaten and Hinton (2008).

For a small sample, exact dense gradients take less time than importing scikit-learn's.
"""

import numpy as np

MAX_DENSE_POINT_COUNT = 2000
MAX_PERPLEXITY = 30
NEIGHBORS_PER_PERPLEXITY = 3
BISECTION_STEP_COUNT = 30
BLOCK_ROW_COUNT = 100  # so that a block of the kernel matrix stays in the CPU cache
EXAGGERATION = 12
# The iteration count, the factor of the attractive forces, and the momentum.
PHASES = ((100, EXAGGERATION, 0.5), (250, 1, 0.8))


def project_to_plane(vectors: np.ndarray, seed: int) -> np.ndarray:
    """A point for each row of `vectors`."""
    if vectors.shape[1] < 2 or not np.ptp(vectors, axis=0).any():
        return np.column_stack([vectors[:, 0], np.zeros(len(vectors))])
    perplexity = min(MAX_PERPLEXITY, 0.6 * len(vectors))
    if len(vectors) > MAX_DENSE_POINT_COUNT:
        from sklearn.manifold import TSNE

        return TSNE(perplexity=perplexity, max_iter=400, random_state=seed).fit_transform(vectors)

    vectors = vectors - vectors.mean(0, dtype=float)
    vectors /= vectors.std()
    affinities = compute_affinities(vectors, perplexity)
    points = vectors @ np.linalg.eigh(vectors.T @ vectors)[1][:, [-1, -2]]
    noise = np.random.default_rng(seed).normal(0, 0.01, points.shape)  # separates equal vectors
    points = (1e-4 * (points / points[:, 0].std() + noise)).astype(np.float32)
    for iteration_count, exaggeration, momentum in PHASES:
        learning_rate = len(points) / exaggeration / 4  # Belkina et al. (2019)
        update, gains = np.zeros_like(points), np.ones_like(points)
        for _ in range(iteration_count):
            gradient = compute_gradient(points, affinities, exaggeration)
            gains = np.where(update * gradient < 0, gains + 0.2, 0.8 * gains).clip(0.01)
            update = momentum * update - learning_rate * gains * gradient
            points += update
    return points


def compute_affinities(vectors: np.ndarray, perplexity: float) -> np.ndarray:
    """The symmetric matrix P, from a Gaussian over each row's nearest neighbours."""
    point_count, squared_norms = len(vectors), (vectors**2).sum(1)
    distances = squared_norms[:, None] + squared_norms - 2 * vectors @ vectors.T
    np.fill_diagonal(distances, np.inf)
    neighbor_count = min(point_count - 1, int(NEIGHBORS_PER_PERPLEXITY * perplexity) + 1)
    neighbors = distances.argpartition(neighbor_count - 1)[:, :neighbor_count]
    distances = np.take_along_axis(distances, neighbors, 1)
    distances -= distances.min(1, keepdims=True)
    distances /= np.maximum(distances.mean(1, keepdims=True), 1e-30)

    log_precisions = np.zeros((point_count, 1))
    for step in range(BISECTION_STEP_COUNT):
        energies = np.exp(log_precisions) * distances
        weights = np.exp(-energies)
        totals = weights.sum(1, keepdims=True)
        entropies = np.log(totals) + (weights * energies).sum(1, keepdims=True) / totals
        log_precisions += np.sign(entropies - np.log(perplexity)) * 2.0 ** (3 - step)
    conditional = np.zeros((point_count, point_count), np.float32)
    np.put_along_axis(conditional, neighbors, weights / totals, 1)
    return (conditional + conditional.T) / (2 * point_count)


def compute_gradient(points: np.ndarray, affinities: np.ndarray, exaggeration: float) -> np.ndarray:
    """Of the Kullback-Leibler divergence, if `exaggeration` is 1."""
    squared_norms = (points**2).sum(1, keepdims=True)
    ones = np.ones_like(squared_norms)
    left = np.hstack([points, ones, squared_norms])
    right = np.hstack([-2 * points, 1 + squared_norms, ones]).T.copy()
    attraction, repulsion, total = np.empty_like(left), np.empty_like(left), -float(len(points))
    for start in range(0, len(points), BLOCK_ROW_COUNT):
        rows = slice(start, start + BLOCK_ROW_COUNT)
        kernel = 1 / (left[rows] @ right)  # 1 / (1 + squared distance)
        total += float((kernel @ ones).sum())
        attraction[rows] = (affinities[rows] * kernel) @ left
        repulsion[rows] = np.square(kernel, out=kernel) @ left
    forces = exaggeration * attraction - repulsion / total
    return 4 * (forces[:, 2:3] * points - forces[:, :2])

"""A force-directed layout, Fruchterman and Reingold (1991).

At the sizes that are drawn, it takes less time than importing NetworkX and `scipy.optimize`.
"""

import numpy as np

ITERATION_COUNT = 300
GRAVITY = 0.5  # a pull towards the origin, which keeps the components together


def compute_spring_layout(node_count: int, edges: np.ndarray, seed: int) -> np.ndarray:
    """A point for each node. `edges` has two columns. The unit is the natural length of an edge."""
    radius = node_count**0.5
    points = np.random.default_rng(seed).uniform(-radius, radius, (node_count, 2))
    sources, targets = np.concatenate([edges, edges[:, ::-1]]).T
    for max_step in np.geomspace(radius, 0.01, ITERATION_COUNT):
        x, y = points.astype(np.float32).T
        weights = 1 / (np.subtract.outer(x, x) ** 2 + np.subtract.outer(y, y) ** 2 + 1e-4)
        np.fill_diagonal(weights, 0)
        forces = (weights.sum(1, keepdims=True) - GRAVITY) * points - weights @ np.c_[x, y]
        offsets = points[targets] - points[sources]
        np.add.at(forces, sources, offsets * np.linalg.norm(offsets, axis=1, keepdims=True))
        points += forces * max_step / np.maximum(np.linalg.norm(forces, axis=1)[:, None], max_step)
    return points

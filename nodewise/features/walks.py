"""node2vec (Grover and Leskovec, 2016), which is DeepWalk (Perozzi et al., 2014) at p = q = 1."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from nodewise.config.walks import Walks
from nodewise.data.matrices import as_csr, remove_self_loops
from nodewise.errors import UserError

WALK_BATCH_SIZE = 50_000


def compute_walk_features(adjacency: sparse.csr_array, settings: Walks) -> np.ndarray:
    """Skip-gram vectors, centred and of unit norm. An isolated node gets zeros."""
    try:
        from gensim.models import Word2Vec
    except ModuleNotFoundError:
        raise UserError(
            "Random-walk features need gensim, which is not installed. Run `pip install gensim` "
            "under Python 3.11 to 3.13, for which it has wheels, or leave model.walk_features and "
            "baselines.random_walk.enabled false."
        ) from None

    adjacency = remove_self_loops(as_csr(adjacency.maximum(adjacency.T)))
    features = np.zeros((adjacency.shape[0], settings.dimensions), np.float32)
    if adjacency.nnz:
        vectors = Word2Vec(
            _WalkCorpus(adjacency, settings),
            vector_size=settings.dimensions,
            window=settings.window,
            min_count=1,
            sg=1,
            sample=0,  # subsampling of frequent words would skip most steps on a small graph
            epochs=1,
            seed=settings.seed,
            workers=1,  # several threads would make the result nondeterministic
        ).wv
        centred = vectors.vectors - vectors.vectors.mean(0)  # removes the dominant common direction
        centred /= np.linalg.norm(centred, axis=1, keepdims=True)
        features[np.array(vectors.index_to_key, int)] = centred
    return features


@dataclass(frozen=True)
class _WalkCorpus:
    """Yields the same walks on every iteration, generated in batches of WALK_BATCH_SIZE."""

    adjacency: sparse.csr_array
    settings: Walks

    def __iter__(self) -> Iterator[list[int]]:
        generator = np.random.default_rng(self.settings.seed)
        connected_nodes = np.flatnonzero(np.diff(self.adjacency.indptr))
        walker = RandomWalker(self.adjacency, self.settings, generator)
        for _ in range(self.settings.per_node):
            for start_nodes in np.array_split(
                generator.permutation(connected_nodes), len(connected_nodes) // WALK_BATCH_SIZE + 1
            ):
                yield from walker.sample_walks(start_nodes).tolist()


class RandomWalker:
    """Samples second-order walks on a symmetric `adjacency`, with node2vec's biases p and q."""

    def __init__(
        self, adjacency: sparse.csr_array, settings: Walks, generator: np.random.Generator
    ) -> None:
        self.adjacency, self.settings, self.generator = adjacency, settings, generator
        self.cumulative_weights = np.r_[0, adjacency.data.cumsum(dtype=float)]

    def sample_walks(self, start_nodes: np.ndarray) -> np.ndarray:
        """One walk for each start node, as a row. Rejection sampling avoids alias tables."""
        p, q = self.settings.p, self.settings.q
        steps = [start_nodes, self._sample_neighbours(start_nodes)]
        while len(steps) < self.settings.length:
            previous, current = steps[-2:]
            next_nodes = self._sample_neighbours(current)
            pending = np.arange(0 if p == q == 1 else len(start_nodes))
            while len(pending):
                origins, proposed = previous[pending], next_nodes[pending]
                bias = np.select(
                    [proposed == origins, self.adjacency[origins, proposed] > 0],
                    [1 / p, 1],
                    1 / q,
                )
                is_rejected = self.generator.random(len(pending)) * max(1 / p, 1, 1 / q) >= bias
                pending = pending[is_rejected]
                next_nodes[pending] = self._sample_neighbours(current[pending])
            steps.append(next_nodes)
        return np.column_stack(steps)

    def _sample_neighbours(self, nodes: np.ndarray) -> np.ndarray:
        start, end = self.adjacency.indptr[nodes], self.adjacency.indptr[nodes + 1]
        thresholds = self.generator.uniform(
            self.cumulative_weights[start], self.cumulative_weights[end]
        )
        return self.adjacency.indices[
            np.clip(self.cumulative_weights.searchsorted(thresholds, "right") - 1, start, end - 1)
        ]

"""The npz layout of Platonov et al. (2023), which PyG has no loader for."""

import numpy as np

from nodewise.data.dataset import Dataset
from nodewise.io.arrays import build_numbered_dataset, get_npz_masks
from nodewise.io.fetch import fetch_file
from nodewise.io.spec import NpzSource


def load_dataset(spec: NpzSource) -> Dataset:
    with np.load(fetch_file(spec.file)) as arrays:
        edges = arrays["edges"].T  # undirected, and listed in one direction
        masks = get_npz_masks(arrays)
        symmetric_edges = np.hstack([edges, edges[::-1, edges[0] != edges[1]]])
        return build_numbered_dataset(
            arrays["node_features"], arrays["node_labels"], symmetric_edges, masks
        )

"""The two npz layouts of node-classification benchmarks."""

from pathlib import Path

import numpy as np
import pyarrow as pa
from scipy import sparse

from nodewise.data.matrices import Matrix
from nodewise.errors import UserError
from nodewise.io.arrays import convert_masks_to_splits, get_npz_masks
from nodewise.io.files import read_archive
from nodewise.io.graph_files.records import GraphFile
from nodewise.io.tables.table import Table

MAX_FEATURE_COUNT = 2_000_000


def read_npz(path: Path) -> GraphFile:
    arrays = np.load(read_archive(path, "npz"))  # allow_pickle is False by default

    def read_csr(name: str) -> sparse.csr_array:
        parts = tuple(arrays[f"{name}_{part}"] for part in ("data", "indices", "indptr"))
        matrix = sparse.csr_array(parts, tuple(arrays[f"{name}_shape"]))
        matrix.check_format(full_check=True)
        return matrix

    if {"node_labels", "edges"} <= set(arrays):
        labels, features = arrays["node_labels"], arrays.get("node_features")
        sources, targets = arrays["edges"].T
        weights = np.ones(len(sources))
    elif {"labels", "adj_data", "adj_indices", "adj_indptr", "adj_shape"} <= set(arrays):
        labels, adjacency = arrays["labels"], read_csr("adj").tocoo()
        features = read_csr("attr") if "attr_data" in arrays else arrays.get("attr_matrix")
        (sources, targets), weights = adjacency.coords, adjacency.data
    else:
        raise UserError(
            f"{path.name} needs the arrays node_features, node_labels and edges, or else labels "
            "with adj_ and attr_ data, indices, indptr and shape."
        )
    if features is not None:
        _check_features(features, len(labels))

    names = arrays["class_names"][labels] if "class_names" in arrays else labels
    columns = {"id": np.arange(len(labels)), "label": names}
    if "node_names" in arrays:
        columns["name"] = arrays["node_names"]
    nodes = [pa.array(v, mask=labels < 0 if k == "label" else None) for k, v in columns.items()]
    edges = [pa.array(values) for values in (sources, targets, weights)]
    return GraphFile(
        Table.from_cells(path.name, list(columns), nodes, "node {}".format),
        Table.from_cells(path.name, ["source", "target", "weight"], edges, "edge {}".format),
        "edges" not in arrays,
        features,
        convert_masks_to_splits(get_npz_masks(arrays), len(labels)),
    )


def _check_features(features: Matrix, node_count: int) -> None:
    if features.ndim != 2 or features.shape[0] != node_count:
        raise ValueError("its features need a row for each label")
    if features.shape[1] > MAX_FEATURE_COUNT:
        raise ValueError(f"it has more than {MAX_FEATURE_COUNT:,} features")
    if not np.isfinite(features.sum()):
        raise ValueError("its features are not all finite")

"""Data sets and features as files: one for each large part, so that a stage reads only its own."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from nodewise import paths
from nodewise.data import artifacts
from nodewise.data.artifacts import Loader
from nodewise.data.dataset import Dataset
from nodewise.data.features import EngineeredFeatures, FeatureMatrix, Features
from nodewise.data.graph import Graph
from nodewise.data.matrices import Matrix, make_empty_matrix, pack_matrix, unpack_matrix
from nodewise.tasks import restore_task

NODES_FILE, SCHEMA_FILE = "nodes.safetensors", "schema.safetensors"
ADJACENCY_FILE, FEATURES_FILE = "adjacency.safetensors", "features.safetensors"
COLUMNS_FILE, EDGE_DETAILS_FILE = "typed_columns.parquet", "edge_details.safetensors"


def save_matrix(path: Path, matrix: Matrix, column_widths: dict[str, int] | None = None) -> None:
    artifacts.save(path, "matrix", **pack_matrix(matrix), column_widths=column_widths or {})


def load_feature_matrix(path: Path, load_content: Loader = artifacts.load) -> FeatureMatrix:
    content = load_content(path, "matrix")
    return FeatureMatrix(unpack_matrix(content), content["column_widths"])


def load_matrix(path: Path, load_content: Loader = artifacts.load) -> Matrix:
    return load_feature_matrix(path, load_content).values


def save_dataset(directory: Path, dataset: Dataset, features: FeatureMatrix) -> None:
    """`features` are a source's vectors, or a prepared data set's encoded columns."""
    content = {
        key: value for key, value in vars(dataset).items() if key not in ("graph", "task", "schema")
    }
    content |= {"ids": dataset.graph.ids, "task": dataset.task.get_state()}
    artifacts.save(directory / NODES_FILE, "nodes", **content)
    artifacts.save(directory / SCHEMA_FILE, "schema", **dataset.schema)
    save_matrix(directory / ADJACENCY_FILE, dataset.graph.adjacency)
    _save_edge_details(directory / EDGE_DETAILS_FILE, dataset.graph)
    save_matrix(directory / FEATURES_FILE, features.values, features.column_widths)


def _save_edge_details(path: Path, graph: Graph) -> None:
    """A `directed_adjacency` that is the object `adjacency` is not stored again."""
    matrices = {"repeat_counts": graph.repeat_counts}
    if graph.directed_adjacency is not graph.adjacency:
        matrices["directed_adjacency"] = graph.directed_adjacency
    content = {
        f"{name}.{key}": value
        for name, matrix in matrices.items()
        for key, value in pack_matrix(matrix).items()
    }
    artifacts.save(path, "edge_details", **content)


def _load_edge_details(path: Path, graph: Graph, load_content: Loader) -> Graph:
    parts: dict[str, dict[str, Any]] = {}
    for stored_key, value in load_content(path, "edge_details").items():
        name, key = stored_key.split(".")
        parts.setdefault(name, {})[key] = value
    matrices: dict[str, Any] = {name: unpack_matrix(content) for name, content in parts.items()}
    return replace(graph, **{"directed_adjacency": graph.adjacency, **matrices})


def load_edges(
    directory: Path, graph: Graph, with_edge_details: bool, load_content: Loader = artifacts.load
) -> Graph:
    """`graph` with the edges that `save_dataset` wrote."""
    graph = replace(graph, adjacency=load_matrix(directory / ADJACENCY_FILE, load_content))
    if not with_edge_details:
        return graph
    return _load_edge_details(directory / EDGE_DETAILS_FILE, graph, load_content)


def load_dataset(
    directory: Path,
    with_adjacency: bool = True,
    with_schema: bool = False,
    load_content: Loader = artifacts.load,
    with_edge_details: bool = False,
) -> Dataset:
    """A data set without features.

    Args:
        directory: The output directory of `save_dataset`.
        with_adjacency: Whether to read the edges. Otherwise the adjacency is empty.
        with_schema: Whether to read the schema. Otherwise it is empty.
        load_content: Reads one artifact. `migrations.load_artifact` also accepts older formats.
        with_edge_details: Whether to read `directed_adjacency` and `repeat_counts` with the edges.
    """
    content = load_content(directory / NODES_FILE, "nodes")
    graph, task = Graph(content.pop("ids")), restore_task(content.pop("task"))
    if with_adjacency:
        graph = load_edges(directory, graph, with_edge_details, load_content)
    if with_schema:
        content["schema"] = load_content(directory / SCHEMA_FILE, "schema")
    return Dataset(graph, task, **content)


def save_raw_dataset(dataset: Dataset) -> None:
    import pyarrow as pa

    graph = dataset.graph
    save_dataset(paths.RAW, dataset, FeatureMatrix(graph.vectors))
    columns = pa.table({}) if graph.columns is None else graph.columns  # DVC has no optional output
    artifacts.save_table(paths.RAW / COLUMNS_FILE, columns)


def load_raw_dataset() -> Dataset:
    dataset = load_dataset(paths.RAW, with_schema=True, with_edge_details=True)
    columns = (
        artifacts.load_table(paths.RAW / COLUMNS_FILE) if "columns" in dataset.schema else None
    )
    return dataset.replace_graph(columns=columns, vectors=load_matrix(paths.RAW / FEATURES_FILE))


def load_features(walks_path: Path | None) -> Features:
    """All features of the prepared data set, with the random-walk features at `walks_path`."""
    return Features(
        load_feature_matrix(paths.PREPARED / FEATURES_FILE),
        structure=load_matrix(paths.STRUCTURE_FEATURES),
        walks=load_matrix(walks_path) if walks_path else make_empty_matrix(),
        normalized_adjacency=load_matrix(paths.NORMALIZED_ADJACENCY),
        engineered=_load_engineered_features(),
    )


def save_engineered_features(features: EngineeredFeatures) -> None:
    keys = "columns", "neighborhood", "edge_kinds", "product_sizes"
    content = {key: getattr(features, key) for key in keys} | pack_matrix(features.sparse_columns)
    artifacts.save(paths.ENGINEERED_FEATURES, "engineered", **content)


def _load_engineered_features() -> EngineeredFeatures:
    content = artifacts.load(paths.ENGINEERED_FEATURES, "engineered")
    return EngineeredFeatures(
        content["columns"],
        content["neighborhood"],
        tuple(content["edge_kinds"]),
        unpack_matrix(content),
        tuple(content["product_sizes"]),
    )

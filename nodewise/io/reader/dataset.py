"""Builds a `Dataset` from the nodes, edges and features of a source."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from nodewise.data.dataset import Dataset
from nodewise.data.digests import digest_texts
from nodewise.data.graph import Graph
from nodewise.data.labels import NO_GROUP
from nodewise.data.matrices import Matrix, as_csr, to_compact
from nodewise.errors import UserError
from nodewise.io.files import EncodingError
from nodewise.io.graph_files import GraphFile, read_graph_file
from nodewise.io.reader.context import ReadContext, TrainingContext
from nodewise.io.reader.edges import read_edges
from nodewise.io.reader.labels import make_blank_labels, read_labels
from nodewise.io.reader.nodes import read_nodes, read_splits
from nodewise.io.spec import SPEC_FILE, TableSource
from nodewise.io.tables.features import read_features
from nodewise.io.tables.labels import read_groups
from nodewise.io.tables.table import Table
from nodewise.io.tables.typed_table import infer_columns, read_columns


@dataclass(frozen=True)
class ReadResult:
    dataset: Dataset
    report_lines: list[str]  # how each file and column was interpreted
    resolved_options: dict[str, str]  # the column roles, `task` and `file_encoding`, by key
    links_to_training_graph: bool  # whether an edge names an unlisted node of the training graph


def read_dataset(
    spec: TableSource,
    directory: Path = Path(),
    in_memory_files: Mapping[str, Any] | None = None,
    training: TrainingContext | None = None,
    reads_labels: bool = True,
) -> ReadResult:
    """Read the files that `spec` names.

    Args:
        spec: The file names and the reader options.
        directory: The base of relative file names. Its name becomes the dataset's.
        in_memory_files: A `Table` or `GraphFile` to use in place of a file, by file name.
        training: Given for new nodes, whose columns are parsed like the training table's.
        reads_labels: If false, the label column is optional and left out, and no node has a label.
    """
    context = ReadContext(spec, directory, in_memory_files or {}, training)
    graph_file = context.in_memory_files.get(spec.graph)
    if spec.graph and not graph_file:
        graph_file = read_graph_file(directory / spec.graph, spec.file_encoding)
    nodes, roles = read_nodes(context, graph_file, reads_labels)
    splits, mask_names = read_splits(context, nodes, roles, graph_file)
    labels, task = (
        read_labels(context, nodes, roles["label"]) if reads_labels else make_blank_labels(nodes)
    )
    if training:
        schema = training.schema.copy()
        columns, column_lines = read_columns(nodes, spec, schema)
    else:
        excluded = {*roles.values(), *mask_names, *(["id"] if graph_file else [])}
        columns, schema, column_lines = infer_columns(nodes, spec, roles["label"], excluded)
    context.report_lines += column_lines

    edges = read_edges(context, nodes, roles["id"], graph_file)
    node_ids = pa.concat_arrays([nodes.columns[roles["id"]], edges.added_ids])
    vectors, schema["features"] = _read_vectors(context, node_ids, nodes, graph_file)
    roles |= {"id": nodes.get_reference(roles["id"]), **edges.roles}
    if not reads_labels:  # or a saved model would take that column for its training labels
        roles["label"] = ""
    schema["spec"] = spec.model_dump(include={"missing", "unknown_nodes", "decimal", "dates"})
    if context.code_page:  # a short table of new nodes may have too little text for detection
        schema["spec"]["file_encoding"] = context.code_page
    schema |= {"roles": roles, "from_one_file": bool(graph_file)}
    if len(edges.added_ids):
        schema["added_node_count"] = len(edges.added_ids)

    padding = 0, len(edges.added_ids)  # an added node has no label, subset, group or column values
    groups = np.zeros(0, np.int32)
    if "group_column" in roles:
        groups = read_groups(nodes, roles["group_column"], spec.missing)
        groups = np.pad(groups, padding, constant_values=NO_GROUP)
    if len(edges.added_ids) and columns.num_columns:
        indices = np.arange(len(node_ids))
        columns = columns.take(pa.array(indices, mask=indices >= len(nodes)))
    dataset = Dataset(
        name=directory.name,
        graph=Graph(
            node_ids.to_pylist(), columns=columns, vectors=vectors, **edges.matrices._asdict()
        ),
        labels=np.pad(labels, padding, constant_values=task.missing_label),
        task=task,
        splits=np.pad(splits, ((0, 0), padding)),
        groups=groups,
        schema=schema,
    )
    options = roles | {"task": task.name, "file_encoding": context.encoding or "utf-8"}
    return ReadResult(dataset, context.report_lines, options, edges.training_node_count > 0)


def load_dataset(spec: TableSource, directory: Path) -> Dataset:
    """Read the source that is stored in `directory`, and print the report."""
    try:
        result = _read_stored_source(spec, directory)
    except UserError as error:
        hint = f"\nEach flag is a key of {directory / SPEC_FILE}." if " --" in str(error) else ""
        raise UserError(f"{error}{hint}") from None
    print(*result.report_lines, sep="\n")
    return result.dataset


def _read_stored_source(spec: TableSource, directory: Path) -> ReadResult:
    """Without `file_encoding`, text that is not UTF is Windows-1252 if it is valid as such."""
    if not spec.file_encoding:
        with suppress(EncodingError):
            return read_dataset(spec.model_copy(update={"file_encoding": "cp1252"}), directory)
    return read_dataset(spec, directory)


def _read_vectors(
    context: ReadContext, node_ids: pa.Array, nodes: Table, graph_file: GraphFile | None
) -> tuple[Matrix, list[str]]:
    """Return the features of --features or of an npz file, and the digests of their names."""
    saved_digests = context.training.schema["features"] if context.training else None
    matrix: Any = np.empty((len(node_ids), 0))
    digests: list[str] = []
    if context.spec.features:
        spec = context.spec.model_copy(update={"file_encoding": context.encoding})
        path = context.directory / spec.features
        matrix, digests, table = read_features(path, node_ids, spec, saved_digests)
        context.record_table(table, f"{len(table):,} entries read, for {len(digests):,} features")
    elif graph_file and graph_file.features is not None:
        matrix = as_csr(graph_file.features)[nodes.record_indices]
        matrix.resize(len(node_ids), matrix.shape[1])
        digests = digest_texts(map(str, range(matrix.shape[1])))
        context.report_lines.append(f"{len(digests):,} features, used unchanged")
    if saved_digests is not None and digests != saved_digests:
        raise UserError(
            f"The model was trained with {len(saved_digests):,} features from a file, but the "
            f"input has {len(digests):,}. Pass the same features with --features."
        )
    return to_compact(matrix), digests

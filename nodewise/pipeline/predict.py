"""Score new tables or arrays with a saved model."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from nodewise import paths
from nodewise.config.reading import validate_settings
from nodewise.data.dataset import Dataset
from nodewise.data.matrices import as_csr, to_compact
from nodewise.errors import UserError
from nodewise.features.adjacency import rescale_graph
from nodewise.features.attachment import attach_graph
from nodewise.features.fingerprint import (
    digest_id_list,
    digest_nodes,
    has_training_nodes,
)
from nodewise.io.reader import ReadResult, TrainingContext, read_dataset
from nodewise.io.spec import TableSource
from nodewise.pipeline.graph_matching import has_training_labels
from nodewise.pipeline.inference import Scores, score_graph
from nodewise.pipeline.preprocess import (
    PreparedDataset,
    encode_dataset,
    prepare_edges,
)
from nodewise.pipeline.saved_model import SavedModel

MAX_DANGLING_EDGE_SHARE = 0.1  # new nodes that link to the training graph give a far larger share
NO_SPLITS = np.zeros((0, 0), np.int8)


def predict_files(
    model: SavedModel,
    training_graph: PreparedDataset | None,
    options: dict[str, Any],
    coverage: float,
    tables: dict[str, Any] | None = None,
) -> tuple[Scores, list[str]]:
    """The predictions, and the lines that describe how the files were read.

    Args:
        model: A model that was trained on tables.
        training_graph: The prepared data of the fit, which `model` does not contain. It is needed
            for new nodes with edges to it, and gives the known labels.
        options: The files and reading flags, as keys of source.yaml.
        coverage: The target coverage of the label sets.
        tables: Tables in memory, by their file name in `options`.
    """
    encoded, result = _read_tables(model, training_graph, options, tables or {})
    first_new_index = 0
    if training_graph and result.links_to_training_graph:
        encoded = _attach_nodes(encoded, training_graph, model.params.preprocess.reverse)
        first_new_index = len(training_graph.dataset)
        result.report_lines.append(f"attached to the training graph of {first_new_index:,} nodes")
    table, notes = _score_dataset(model, encoded, training_graph, coverage)
    return Scores(table[first_new_index:], notes), result.report_lines


def predict_arrays(
    model: SavedModel, training_graph: PreparedDataset | None, dataset: Dataset, coverage: float
) -> Scores:
    """The predictions for a `dataset` of numbered nodes. Arguments are as in `predict_files`."""
    return _score_dataset(model, _encode_arrays(model, dataset), training_graph, coverage)


def _encode_arrays(model: SavedModel, dataset: Dataset) -> PreparedDataset:
    if "roles" in model.schema:
        raise UserError("The model was trained on tables, so it needs tables with those columns.")
    graph, width = dataset.graph, model.schema.get("feature_count")
    if width not in (None, graph.vectors.shape[1]):
        raise UserError(f"The model takes {width} features, and x has {graph.vectors.shape[1]}.")
    if dataset.task.name != (task := model.task).name:
        if dataset.is_labelled.any():
            raise UserError(
                f"The model is for {task.name}, and y was read for {dataset.task.name}. Pass "
                f"task={task.name!r} to from_pyg, or leave y out."
            )
        dataset = replace(dataset, task=task, labels=np.full(len(dataset), task.missing_label))
    return _encode_like_model(dataset, model, bool(np.any(graph.adjacency.data != 1)))


def read_training_graph(
    model: SavedModel, options: dict[str, Any], tables: dict[str, Any]
) -> PreparedDataset:
    """A loaded model's training graph, without splits, from the tables that it was fitted on."""
    encoded = _read_tables(model, None, options, tables, is_training_graph=True)[0]
    prepared = prepare_edges(encoded, model.params.preprocess)
    _check_training_graph(model, prepared)
    return prepared


def prepare_training_arrays(model: SavedModel, dataset: Dataset) -> PreparedDataset:
    """Like `read_training_graph`, for a `dataset` of numbered nodes."""
    prepared = prepare_edges(_encode_arrays(model, dataset), model.params.preprocess)
    _check_training_graph(model, prepared)
    return prepared


def _check_training_graph(model: SavedModel, prepared: PreparedDataset) -> None:
    dataset, edge_count = prepared.dataset, prepared.dataset.graph.adjacency.nnz
    if digest_nodes(dataset) != model.nodes_digest:
        raise UserError(
            f"training_graph has {len(dataset):,} nodes, whose ids are not those that the model "
            "was trained on. Pass the tables and options that `fit` had."
        )
    if edge_count < model.schema["edge_count"]:
        raise UserError(
            f"training_graph has {edge_count:,} directed edges, and the model was trained on "
            f"{model.schema['edge_count']:,}. Pass the edge table and options that `fit` had."
        )
    if not has_training_labels(model, dataset):
        raise UserError(
            "The labels of training_graph are not those that the model was trained on. Pass the "
            "tables and options that `fit` had."
        )


def _read_tables(
    model: SavedModel,
    training_graph: PreparedDataset | None,
    options: dict[str, Any],
    tables: dict[str, Any],
    is_training_graph: bool = False,
) -> tuple[PreparedDataset, ReadResult]:
    """The tables with the model's column encoding and weight unit, and the reader's result."""
    if "roles" not in model.schema:
        raise UserError(
            "The model was trained on arrays and not tables, so it has no column schema. "
            "Train it on files from `nodewise add`."
        )
    saved_options = model.schema["spec"]
    if bool(options.get("graph")) == model.schema["from_one_file"]:
        saved_options = saved_options | {
            role: model.schema["roles"].get(role, "")
            for role in ("id", "source", "target", "weight")
        }
    values = {"kind": "tables", **saved_options, **options, "task": model.task.name}
    spec = validate_settings(TableSource, values, "nodewise predict")
    node_ids, check = training_graph.dataset.graph.ids if training_graph else [], None
    if training_graph is None and not is_training_graph:
        check = partial(_require_training_graph, model, "unknown_nodes" in options)
    result = read_dataset(spec, Path(), tables, TrainingContext(model.schema, node_ids, check))
    is_weighted = result.resolved_options.get("weight") != "none"
    return _encode_like_model(result.dataset, model, is_weighted), result


def _require_training_graph(
    model: SavedModel,
    has_explicit_rule: bool,
    listed_ids: list[str],
    added_ids: list[str],
    unlisted_share: float,
) -> None:
    """Raise if endpoints that the node table lacks may be nodes of the absent training graph.

    `unknown_nodes` would drop those edges or add blank rows for them; both lower the score.
    `unlisted_share` is the share of edges with such an endpoint.
    """
    is_small_share = unlisted_share <= MAX_DANGLING_EDGE_SHARE
    if (
        (is_small_share and has_explicit_rule)
        or has_training_nodes(listed_ids, model.schema)
        or digest_id_list(listed_ids + added_ids) == model.nodes_digest
    ):
        return
    drop_remedy = "or set unknown_nodes (--unknown-nodes) to drop" if is_small_share else "instead"
    raise UserError(
        f"{unlisted_share:.1%} of the edges name a node that the node table does not list. To link "
        "new nodes to the training graph, the model needs that graph, and does not contain it. In "
        f"a project, restore {paths.PREPARED.as_posix()} with `dvc pull` or `dvc repro`. From "
        "Python, call load(path, training_graph=...). If those nodes are not in the training "
        f"graph, list them in the node table {drop_remedy}."
    )


def _encode_like_model(dataset: Dataset, model: SavedModel, is_weighted: bool) -> PreparedDataset:
    """An edge without a weight counts as a typical training edge."""
    weight_unit = model.schema["weight_unit"] if is_weighted else 1
    dataset = replace(dataset, graph=rescale_graph(dataset.graph, weight_unit))
    return encode_dataset(replace(dataset, schema=model.schema, splits=NO_SPLITS), None)


def _score_dataset(
    model: SavedModel,
    encoded: PreparedDataset,
    training_graph: PreparedDataset | None,
    coverage: float,
) -> Scores:
    prepared = prepare_edges(encoded, model.params.preprocess)
    return score_graph(
        model, prepared, training_graph.dataset if training_graph else None, coverage
    )


def _find_indices(ids: list[str], reference_ids: list[str]) -> np.ndarray:
    """The index of each id in `reference_ids`, or -1."""
    indices = pc.index_in(pa.array(ids), pa.array(reference_ids))
    return indices.fill_null(-1).to_numpy().astype(int)


def _attach_nodes(
    encoded: PreparedDataset, training_graph: PreparedDataset, was_reversed: bool
) -> PreparedDataset:
    """The training graph, followed by the new nodes. `encoded` has blank rows for old nodes."""
    new_dataset, old_dataset = encoded.dataset, training_graph.dataset
    indices = _find_indices(new_dataset.graph.ids, old_dataset.graph.ids)
    new_rows = np.flatnonzero(indices < 0)
    node_count = len(old_dataset) + len(new_rows)
    indices[new_rows] = np.arange(len(old_dataset), node_count)
    old_labels = np.full(len(old_dataset), new_dataset.task.missing_label)
    dataset = replace(
        new_dataset,
        graph=attach_graph(old_dataset.graph, new_dataset.graph, indices, was_reversed),
        labels=np.r_[old_labels, new_dataset.labels[new_rows]],
        flags=np.r_[old_dataset.flags, new_dataset.flags[new_rows]],
    )
    rows = as_csr(training_graph.columns.values), as_csr(encoded.columns.values)[new_rows]
    return PreparedDataset(
        dataset, replace(encoded.columns, values=to_compact(sparse.vstack(rows)))
    )

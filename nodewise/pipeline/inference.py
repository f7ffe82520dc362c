"""Apply a saved ensemble to a prepared graph, which may have training nodes, new nodes or both."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy.sparse.csgraph import connected_components

from nodewise import paths
from nodewise.data.dataset import TRAIN, UNUSED, Dataset
from nodewise.data.features import Features
from nodewise.data.labels import Labels
from nodewise.data.predictions import average_outputs
from nodewise.data.task import Task
from nodewise.ensemble.building import CalibratedWeighting
from nodewise.errors import UserError
from nodewise.estimators.base import Predictor
from nodewise.evaluation.prediction_tables import make_predictions_table
from nodewise.features.engineering import apply_engineered_features
from nodewise.features.fingerprint import digest_inputs
from nodewise.pipeline.featurize import featurize_graph
from nodewise.pipeline.graph_matching import GraphMatch, match_graph
from nodewise.pipeline.preprocess import PreparedDataset
from nodewise.pipeline.saved_model import SavedModel

MISSING_LABELS = (
    "this graph lacks most training labels. Include its label column. A project also has them in "
    f"{paths.PREPARED.as_posix()}; from Python, use load(path, training_graph=...)."
)
MISSING_PATH = (
    "no path leads to the training graph. If there are edges to it, pass those. From Python, "
    "that needs load(path, training_graph=...)."
)


class Scores(NamedTuple):
    table: pa.Table  # the columns of predictions.csv, for every node
    notes: list[str]


class _Selection(NamedTuple):
    """Which ensemble scores which nodes."""

    ensembles: list[CalibratedWeighting]  # each scores at least one node
    indices: np.ndarray  # for each node, an index into `ensembles`
    notes: list[str]


def score_graph(
    model: SavedModel,
    prepared: PreparedDataset,
    training_dataset: Dataset | None,
    coverage: float,
) -> Scores:
    """Predict every node of `prepared`.

    Args:
        model: The saved ensemble.
        prepared: The graph, encoded like the training graph and without splits. Of its labels,
            only those of nodes that were labelled in training can be inputs.
        training_dataset: The prepared data of the fit, if available. Its labels take precedence.
        coverage: The target coverage of the label sets.
    """
    dataset, nodes = prepared.dataset, model.training_nodes
    match = match_graph(model, dataset, training_dataset)
    ensembles, indices, notes = _select_ensembles(model, prepared, match)
    outputs = _predict_ensembles(model, ensembles, prepared, match)
    if match.has_same_nodes and nodes:
        subsets = np.where(nodes.is_labelled, TRAIN, UNUSED)  # the members were fitted on them all
        is_unchanged = digest_inputs(dataset.graph, prepared.columns) == nodes.inputs_digest
        if is_unchanged and ensembles[0] is model.main:
            subsets, outputs[0][nodes.is_labelled] = nodes.subsets, nodes.labelled_outputs
        dataset = replace(dataset, splits=subsets[None])
    elif match.has_same_nodes and training_dataset:
        dataset = replace(dataset, splits=training_dataset.splits)
    table = pa.concat_tables(
        make_predictions_table(dataset, rows, ensemble.calibration, coverage)
        for ensemble, rows in zip(ensembles, outputs, strict=True)
    )
    return Scores(table.take(indices * len(dataset) + np.arange(len(dataset))), notes)


def _select_ensembles(
    model: SavedModel, prepared: PreparedDataset, match: GraphMatch
) -> _Selection:
    """`model.main` for the nodes that are like those it was weighted on, else `model.fallback`."""
    has_columns, zeros = prepared.columns.width > 0, np.zeros(len(prepared.dataset), int)
    if not (match.is_related or has_columns) and any(
        tags.uses_columns for tags in model.tags.values()
    ):
        raise UserError(
            "This model was trained without columns, on features of its training graph's edges. "
            "It cannot score the unseen nodes of another graph, only nodes added to that one."
        )
    main, notes = (model.main, []) if match.has_same_nodes else _drop_transductive_members(model)
    if not any(model.tags[name].uses_labels for name in main.weighting.weights):
        return _Selection([main], zeros, notes)
    if model.training_nodes is None:
        raise UserError(
            "The model predicts from the labels of training nodes, and its older format does not "
            "record which nodes those are. Train it again."
        )
    lacks_labels, cause = _find_nodes_without_labels(prepared.dataset, match)
    if not lacks_labels.any():
        return _Selection([main], zeros, notes)
    if lacks_labels.all() and not model.fallback:
        raise UserError(f"The model predicts from the labels of training nodes, and {cause}")
    noun = "node is" if lacks_labels.sum() == 1 else "nodes are"
    notes.append(
        f"{lacks_labels.sum():,} {noun} scored without the training labels, and so less "
        f"accurately, since {cause}"
    )
    if model.fallback and not lacks_labels.all():
        return _Selection([main, model.fallback], lacks_labels.astype(int), notes)
    return _Selection([model.fallback or main], zeros, notes)


def _drop_transductive_members(model: SavedModel) -> tuple[CalibratedWeighting, list[str]]:
    """An ensemble whose members can all score unseen nodes, and a note if any were dropped."""
    weighting = model.main.weighting
    names = [name for name in weighting.weights if not model.tags[name].is_inductive]
    if not names:
        return model.main, []
    estimator = model.predictors[names[0]][0].estimator
    message = (
        f"{'model.walk_features' if model.tags[names[0]].uses_walks else estimator.name} learns a "
        "vector for each node of the training graph, so it cannot score unseen nodes."
    )
    notes = [f"{message} It is left out."]
    if len(names) < len(weighting.weights):
        return model.main._replace(weighting=weighting.drop(names)), notes
    if model.fallback:
        return model.fallback, notes
    raise UserError(f"{message} Add them to the source and train again, or train without it.")


def _find_nodes_without_labels(dataset: Dataset, match: GraphMatch) -> tuple[np.ndarray, str]:
    """A mask of the nodes for which the training labels are unavailable, and the cause."""
    is_training_node = match.training_indices >= 0
    if is_training_node.any() and not match.known_labels:
        return np.ones(len(dataset), bool), MISSING_LABELS
    components = connected_components(dataset.graph.adjacency, directed=False)[1]
    return ~np.isin(components, components[is_training_node]), MISSING_PATH


def _predict_ensembles(
    model: SavedModel,
    ensembles: list[CalibratedWeighting],
    prepared: PreparedDataset,
    match: GraphMatch,
) -> list[np.ndarray]:
    """Each ensemble's uncalibrated outputs for every node. A shared member predicts once."""
    (dataset, columns), graph = prepared, prepared.dataset.graph
    names = [
        name for name in model.members if any(name in each.weighting.weights for each in ensembles)
    ]
    features = featurize_graph(graph, columns, model.params.preprocess)
    if any(model.tags[name].uses_walks for name in names):
        features = replace(features, walks=model.walks)
    if any(model.tags[name].uses_engineered for name in names):
        arguments = graph, columns, model.engineering, match.training_indices
        features = replace(features, engineered=apply_engineered_features(*arguments))
    outputs = {
        name: _average_predictors(
            model.predictors[name], model.task, dataset, features, match.known_labels
        )
        for name in names
    }
    return [ensemble.weighting.apply(model.task, outputs) for ensemble in ensembles]


def _average_predictors(
    predictors: list[Predictor],
    task: Task,
    dataset: Dataset,
    features: Features,
    known_labels: Labels,
) -> np.ndarray:
    outputs = []
    for predictor in predictors:
        values = predictor.task.convert_labels(known_labels.values, task)
        run_outputs = predictor.predict(
            dataset.graph, features, replace(known_labels, values=values)
        )
        outputs.append(task.convert_outputs(run_outputs, predictor.task))
    return average_outputs(outputs)

"""The parts of details.json, and the committed CSV files, that describe classes."""

from pathlib import Path
from typing import Any

import numpy as np

from nodewise import paths
from nodewise.data.dataset import PRIMARY_SPLIT, TEST, TRAIN, Dataset
from nodewise.data.history import History
from nodewise.data.matrices import to_simple_graph
from nodewise.data.predictions import Predictions, Run
from nodewise.evaluation.classification.class_scores import score_classes
from nodewise.evaluation.classification.groups import score_groups
from nodewise.evaluation.classification.landmarks import find_boundary_node
from nodewise.evaluation.classification.mistakes import find_confident_mistakes
from nodewise.evaluation.classification.reliability import compute_reliability
from nodewise.evaluation.curves import summarize_curves
from nodewise.evaluation.summary import ScoredEnsemble, ScoredMethods
from nodewise.tasks.classification.calibration import ClassCalibration


def add_details(
    details: dict[str, Any], ensemble: ScoredEnsemble, methods: ScoredMethods, history: History
) -> dict[str, Any]:
    """A copy of `details`, which has the keys of every task, with those of classification."""
    dataset, model = methods.dataset, methods.model
    accuracy_curves = _compute_accuracy_curves(dataset, history, model.runs)
    return details | {
        **_describe_ensemble(ensemble, details["coverage"]),
        "curves": details["curves"] | summarize_curves(accuracy_curves),
        "embedding": _identify_embedding(dataset, model, history.embedding),
        "boundary_node": find_boundary_node(dataset, history.embedding),
    }


def _describe_ensemble(ensemble: ScoredEnsemble, coverage: float) -> dict[str, Any]:
    pooled, result, calibration = ensemble.pooled, ensemble.result, ensemble.calibration
    assert isinstance(calibration, ClassCalibration)
    simple_graph = to_simple_graph(pooled.graph.adjacency)
    test = pooled.get_labels(TEST, PRIMARY_SPLIT)
    test_probabilities = result.final_outputs[test.node_indices]
    class_rows, confusion = score_classes(pooled, result.predictions)
    coverage_rows = calibration.score_classes(test.values, test_probabilities, coverage)
    return {
        "classes": [row | extra for row, extra in zip(class_rows, coverage_rows, strict=True)],
        "groups": score_groups(
            pooled, simple_graph, result.predictions, result.no_edge_predictions
        ),
        "confusion": confusion,
        "reliability": {
            "before": compute_reliability(test.values, test_probabilities),
            "after": compute_reliability(test.values, calibration.calibrate(test_probabilities)),
        },
        "mistakes": find_confident_mistakes(
            pooled, simple_graph, result.final_outputs, calibration
        ),
    }


def make_tables(dataset: Dataset, details: dict[str, Any]) -> dict[Path, list[dict[str, Any]]]:
    """The rows of each CSV file, by path. `details` is the result of `add_details`."""
    names = dataset.task.output_names
    return {
        paths.METRICS / "classes.csv": details["classes"],
        paths.METRICS / "groups.csv": details["groups"],
        paths.PLOTS / "confusion.csv": [
            {"actual": names[actual], "predicted": names[predicted], "nodes": count}
            for (actual, predicted), count in np.ndenumerate(details["confusion"])
            if count
        ],
    }


def make_leaderboard_columns(dataset: Dataset, method: Predictions) -> dict[str, Any]:
    """The columns of metrics/leaderboard.csv that follow the task's metrics."""
    return {f"f1_{row['class']}": row["f1"] for row in score_classes(dataset, method)[0]}


def _compute_accuracy_curves(
    dataset: Dataset, history: History, runs: list[Run]
) -> dict[str, np.ndarray]:
    """Training and test accuracy as runs by epochs. Empty unless `train.trace` is set."""
    if not history.traces.size:
        return {}
    curves = {}
    for name, subset in (("train_accuracy", TRAIN), ("test_accuracy", TEST)):
        accuracies = []
        for run, trace in zip(runs, history.traces, strict=True):
            labels = dataset.get_labels(subset, run.split)
            is_correct = trace[:, labels.node_indices] == labels.values
            accuracies.append(np.where(trace[:, 0] >= 0, is_correct.mean(1), np.nan))
        curves[name] = np.array(accuracies)
    return curves


def _identify_embedding(dataset: Dataset, model: Predictions, embedding: np.ndarray) -> str:
    """What the first run's `embedding` holds, for titles. Some models have no hidden layer."""
    run_task, _ = dataset.task.restrict_fold(dataset.get_fold(model.runs[0].split))
    if embedding.shape[1] == run_task.output_width:
        odds = np.exp(embedding - embedding.max(1, keepdims=True))
        for name, probabilities in (
            ("predicted probabilities", embedding),
            ("logits", odds / odds.sum(1, keepdims=True)),
        ):
            outputs = dataset.task.convert_outputs(probabilities, run_task)
            if np.allclose(outputs, model.outputs[0], atol=1e-5):
                return name
    return "last hidden layer"

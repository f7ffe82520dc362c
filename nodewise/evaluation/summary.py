"""The content of metrics/summary.json: the ensemble, the model, the baselines and their gains."""

from typing import Any

import numpy as np

from nodewise.data.dataset import PRIMARY_SPLIT, TEST, Dataset
from nodewise.data.ensemble_result import EnsembleResult
from nodewise.data.predictions import Predictions
from nodewise.evaluation.calibration import fit_calibration
from nodewise.evaluation.intervals import Difference, ScoreStatistics, compute_paired_difference
from nodewise.evaluation.scoring import (
    average_columns,
    compute_mean,
    compute_std,
    find_best_index,
    score_runs,
)

NO_GRAPH_BASELINES = ("logreg", "mlp", "trees", "majority")  # in a tie, the first is selected


class ScoredEnsemble:
    """The ensemble, with the intermediate results that all outputs share.

    Args:
        dataset: The prepared data set.
        result: The output of the ensemble stage.
    """

    def __init__(self, dataset: Dataset, result: EnsembleResult) -> None:
        self.result, self.pooled = result, result.pool_folds(dataset)
        self.rows = score_runs(self.pooled, result.predictions)
        self.no_edge_rows = score_runs(self.pooled, result.no_edge_predictions)
        self.calibration = fit_calibration(self.pooled, result.predictions)
        self.weights = {row["name"]: row["weight"] for row in result.leaderboard if row["weight"]}

    @property
    def uses_edges(self) -> bool:
        """False if the outputs of every test set are known to be independent of the edges."""
        if len(self.rows) > 1:  # the leaderboard has only the primary test set's weights
            return self.result.predictions.uses_edges
        return any(row["weight"] and row["uses_edges"] for row in self.result.leaderboard)

    def summarize(self) -> dict[str, Any]:
        """The `ensemble` section: means over the test sets, with intervals over the nodes."""
        task = self.pooled.task
        keys = [*(metric.name for metric in task.metrics), task.loss_key, "val_score"]
        statistics, no_edge_statistics = (
            ScoreStatistics.from_predictions(self.pooled, method, task.metric).merge_runs()
            for method in (self.result.predictions, self.result.no_edge_predictions)
        )
        low, high = statistics.compute_interval()
        gain = statistics.subtract(no_edge_statistics)
        return average_columns(self.rows, keys) | {
            "interval": {"low": low, "high": high},
            "weights": self.weights,
            "graph_gain": _describe_graph_gain(self.pooled, gain, self.uses_edges),
        }

    def score_calibration(self, coverage: float) -> dict[str, float]:
        """The `calibration` section, for the test rows of predictions.csv."""
        test = self.pooled.get_labels(TEST, PRIMARY_SPLIT)
        outputs = self.result.final_outputs[test.node_indices]
        return self.calibration.score(test.values, outputs, coverage)


class ScoredMethods:
    """The scores of each run of the model and of the baselines.

    Args:
        dataset: The prepared data set.
        methods: The predictions of the model, followed by those of the baselines.
    """

    def __init__(self, dataset: Dataset, methods: list[Predictions]) -> None:
        self.dataset, (self.model, *baselines) = dataset, methods
        self.baselines = {baseline.name: baseline for baseline in baselines}
        self.model_rows = score_runs(dataset, self.model)
        self.baseline_rows = {each.name: score_runs(dataset, each) for each in baselines}

    def summarize(self) -> dict[str, Any]:
        """The sections `model`, `baselines` and `graph_gain`: means over runs."""
        task = self.dataset.task
        metric_names = [metric.name for metric in task.metrics]
        model_scores: dict[str, Any] = {"name": self.model.name}
        for key in (*metric_names, task.loss_key, "val_score"):
            values = [row[key] for row in self.model_rows]
            model_scores[key] = compute_mean(values)
            if key in metric_names:
                model_scores[f"{key}_std"] = compute_std(values)
        summary = {
            "model": model_scores,
            "baselines": {
                name: average_columns(rows, metric_names)
                for name, rows in self.baseline_rows.items()
            },
        }
        if names := [name for name in NO_GRAPH_BASELINES if name in self.baselines]:
            val_scores = [
                compute_mean(row["val_score"] for row in self.baseline_rows[name]) for name in names
            ]
            baseline = self.baselines[names[find_best_index(val_scores, task.metric)]]
            summary["graph_gain"] = self._compute_graph_gain(baseline)
        return summary

    def list_run_rows(self) -> list[dict[str, Any]]:
        """The rows of metrics/runs.csv. A model that has a baseline's name gets a suffix."""
        name = self.model.name
        label = f"{name} (model)" if name in self.baseline_rows else name
        model_rows = [row | {"method": label} for row in self.model_rows]
        return model_rows + [row for rows in self.baseline_rows.values() for row in rows]

    def _compute_graph_gain(self, baseline: Predictions) -> dict[str, Any]:
        dataset = self.dataset
        gain = compute_paired_difference(dataset, self.model, baseline, dataset.task.metric)
        return _describe_graph_gain(dataset, gain, self.model.uses_edges) | {
            "baseline": baseline.name
        }


def has_edges(dataset: Dataset) -> bool:
    """Whether the graph has an edge that is not a self loop."""
    adjacency = dataset.graph.adjacency
    return bool(adjacency.nnz > np.count_nonzero(adjacency.diagonal()))


def _describe_graph_gain(dataset: Dataset, gain: Difference, uses_edges: bool) -> dict[str, Any]:
    """All values are None if the graph has no edges or `gain` is undefined."""
    if not gain.is_defined or not has_edges(dataset):
        return {**Difference().to_dict(), "verdict": None}
    verdict = gain.get_verdict("helps", "hurts", "unclear") if uses_edges else "unclear"
    return {**gain.to_dict(), "verdict": verdict}

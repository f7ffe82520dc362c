"""Scores, findings and tables, from the outputs of the ensemble, the model and the baselines."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nodewise import paths
from nodewise.config.evaluate import Evaluate
from nodewise.data.dataset import PRIMARY_SPLIT, VAL, Dataset
from nodewise.data.ensemble_result import EnsembleResult
from nodewise.data.history import History
from nodewise.data.predictions import Predictions
from nodewise.evaluation.curves import extract_curves, summarize_curves
from nodewise.evaluation.findings import collect_findings
from nodewise.evaluation.scoring import compute_mean
from nodewise.evaluation.summary import ScoredEnsemble, ScoredMethods, has_edges
from nodewise.evaluation.task_modules import import_task_module


@dataclass(frozen=True)
class Evaluation:
    summary: dict[str, Any]  # metrics/summary.json
    findings: list[dict[str, str]]  # on the data, the ensemble and the model
    ensemble: ScoredEnsemble
    methods: ScoredMethods


def evaluate_methods(
    dataset: Dataset,
    ensemble: EnsembleResult,
    methods: list[Predictions],
    data_findings: list[dict[str, str]],
    settings: Evaluate,
) -> Evaluation:
    """Score the ensemble and the methods on the test nodes, and audit them out of fold.

    Args:
        dataset: The prepared data set.
        ensemble: The output of the ensemble stage.
        methods: The predictions of the model, and then of the baselines. A baseline without runs
            is skipped.
        data_findings: The result of `audit_data`.
        settings: The `evaluate` section of params.yaml.
    """
    methods = [method for method in methods if method.runs]
    scored_ensemble = ScoredEnsemble(dataset, ensemble)
    scored_methods = ScoredMethods(dataset, methods)
    summary = {
        "ensemble": scored_ensemble.summarize(),
        **scored_methods.summarize(),
        "calibration": scored_ensemble.score_calibration(settings.coverage),
    }
    findings = collect_findings(dataset, data_findings, scored_ensemble, methods)
    return Evaluation(summary, findings, scored_ensemble, scored_methods)


def compute_details(evaluation: Evaluation, history: History, coverage: float) -> dict[str, Any]:
    """The content of details.json, from which the figures and the report are made."""
    ensemble, methods = evaluation.ensemble, evaluation.methods
    dataset, model = methods.dataset, methods.model
    metric_name = dataset.task.metric_name
    details = {
        "source": dataset.name,
        "val_nodes": len(ensemble.pooled.get_nodes(VAL, PRIMARY_SPLIT)),
        "metric": metric_name,
        "coverage": coverage,
        "has_edges": has_edges(dataset),
        "ensemble": {
            "members": ensemble.result.leaderboard,
            "uses_edges": ensemble.uses_edges,
            "no_edge_score": compute_mean(row[metric_name] for row in ensemble.no_edge_rows),
            "runs": ensemble.rows,
            "no_edge_runs": ensemble.no_edge_rows,
        },
        "ignores_edges": not model.uses_edges,
        "runs": methods.list_run_rows(),
        "curves": summarize_curves(extract_curves(dataset, history, model.runs)),
        "kept_epochs": history.kept_epochs,
        "filter": history.learned_filter,
    }
    task_details = import_task_module(dataset.task.name, "details")
    return task_details.add_details(details, ensemble, methods, history)


def make_plot_tables(dataset: Dataset, details: dict[str, Any]) -> dict[Path, list[dict[str, Any]]]:
    """The rows of the committed CSV files, which `dvc plots` draws, by path."""
    curve_rows = [
        {"epoch": epoch, "curve": name, "value": value}
        for name, curve in details["curves"].items()
        for epoch, value in enumerate(curve["mean"], 1)
    ]
    return {
        paths.METRICS / "runs.csv": details["runs"],
        # Without epochs the file has one blank row, since DVC requires it with these columns.
        paths.PLOTS / "curves.csv": curve_rows or [dict.fromkeys(("epoch", "curve", "value"))],
        **import_task_module(dataset.task.name, "details").make_tables(dataset, details),
    }

"""Fit, predict, evaluate, save and load."""

import html
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from torch import nn

from nodewise.api.exporting import export_to_pyg
from nodewise.api.sources import Source, check_type
from nodewise.config.ensemble import MODEL
from nodewise.config.keys import flatten_keys, nest_keys
from nodewise.config.reading import validate_settings
from nodewise.config.schema import Params
from nodewise.data.ensemble_result import EnsembleResult
from nodewise.data.features import EngineeringState, Features
from nodewise.data.matrices import to_simple_graph
from nodewise.data.predictions import Predictions
from nodewise.errors import UserError
from nodewise.estimators import make_estimator
from nodewise.estimators.baselines import make_baseline
from nodewise.evaluation.audit import audit_data
from nodewise.evaluation.prediction_tables import make_predictions_table
from nodewise.features.engineering import fit_engineered_features
from nodewise.migrations import load_artifact
from nodewise.pipeline.baselines import train_baseline
from nodewise.pipeline.ensemble import FittedParts, assemble_ensemble
from nodewise.pipeline.evaluate import evaluate_methods
from nodewise.pipeline.featurize import featurize_graph
from nodewise.pipeline.members import train_members
from nodewise.pipeline.predict import (
    predict_arrays,
    predict_files,
    prepare_training_arrays,
    read_training_graph,
)
from nodewise.pipeline.preprocess import PreparedDataset, preprocess_dataset
from nodewise.pipeline.saved_model import SavedModel
from nodewise.pipeline.train import refit_model, train_model

SOURCE_DESCRIPTION = "what from_frames, from_networkx or from_pyg returns"


@dataclass(frozen=True, repr=False)
class _FitState:
    """What `fit` keeps for `predict()` and `evaluate()`."""

    params: Params
    features: Features
    predictions: Predictions  # of the model
    parts: FittedParts
    result: EnsembleResult
    data_findings: list[dict[str, str]]


@dataclass(frozen=True, repr=False)
class Classifier:
    """A trained ensemble."""

    saved: SavedModel
    _training_graph: PreparedDataset | None = None
    _fit_state: _FitState | None = None  # None for a loaded model

    def predict(self, source: Source | None = None, coverage: float = 0.9) -> pd.DataFrame:
        """The columns of predictions.csv.

        Args:
            source: The nodes to score, which may link to the training graph. By default, the
                training graph itself.
            coverage: The share of nodes whose label set or interval should contain their label.
        """
        coverage = _validate_params({"evaluate.coverage": coverage}).evaluate.coverage
        if source is None:
            outputs = self.get_outputs()
            assert self._training_graph
            dataset, calibration = self._training_graph.dataset, self.saved.main.calibration
            return make_predictions_table(dataset, outputs, calibration, coverage).to_pandas()
        check_type(source, Source, f"predict takes {SOURCE_DESCRIPTION}")
        arguments = self.saved, self._training_graph
        if source.arrays is not None:
            table, notes = predict_arrays(*arguments, source.arrays, coverage)
        else:
            table, notes = predict_files(*arguments, source.options, coverage, source.tables)[0]
        for note in notes:
            warnings.warn(note, stacklevel=2)
        return table.to_pandas()

    def get_outputs(self) -> np.ndarray:
        """The uncalibrated outputs behind `predict()`, with a row for each training-graph node."""
        return self._get_fit_state("predict() without a graph").result.final_outputs

    def list_leaks(self) -> list[str]:
        """The audit's messages on columns that give the label away."""
        findings = self._get_fit_state("list_leaks()").data_findings
        return [finding["message"] for finding in findings if finding["kind"] == "leak"]

    @property
    def leaderboard(self) -> pd.DataFrame:
        """The members, by weight. After `fit`, also those without one, and validation scores."""
        weights = self.saved.main.weighting.weights
        rows = [{"name": name, "weight": weight} for name, weight in weights.items()]
        table = pd.DataFrame(self._fit_state.result.leaderboard if self._fit_state else rows)
        return table.sort_values("weight", ascending=False, kind="stable", ignore_index=True)

    def __repr__(self) -> str:
        return f"{self._format_title()}\n{self.leaderboard.round(4).to_string(index=False)}"

    def _repr_html_(self) -> str:
        table = self.leaderboard.round(4).to_html(index=False)
        return f"<p>{html.escape(self._format_title())}</p>{table}"

    def _format_title(self) -> str:
        task = self.saved.task
        return f"An ensemble for {task.name}, scored by {task.metric_name}"

    def evaluate(self) -> dict[str, Any]:
        """The content of metrics/summary.json, and the audit. It trains the baselines."""
        state = self._get_fit_state("evaluate()")
        assert self._training_graph
        (dataset, columns), params = self._training_graph, state.params
        baselines = [
            train_baseline(make_baseline(name, settings), dataset, state.features, self.saved.runs)
            for name, settings in params.baselines
            if settings.enabled
        ]
        # The baselines are further candidates for the ensemble without edges.
        parts = state.parts._replace(baselines=baselines)
        result, _ = assemble_ensemble(
            dataset, columns, self.saved.engineering, parts, params.ensemble
        )
        methods = [state.predictions, *baselines]
        evaluation = evaluate_methods(
            dataset, result, methods, state.data_findings, params.evaluate
        )
        return evaluation.summary | {
            "audit": [finding["message"] for finding in evaluation.findings]
        }

    def save(self, path: str | PathLike[str]) -> None:
        """Write to `path`, in the format of the pipeline's data/train/model.safetensors."""
        self.saved.save(Path(path))

    def to_pyg(self, run: int = 0) -> nn.ModuleList:
        """The GCN of the run at index `run`, as GCNConv layers that need a ReLU between them."""
        return export_to_pyg(self.saved, run)

    def _get_fit_state(self, call: str) -> _FitState:
        if self._fit_state is None:
            raise UserError(
                f"{call} needs the training graph and its runs, which only `fit` keeps."
            )
        return self._fit_state


def fit(source: Source, settings: Mapping[str, Any] | None = None) -> Classifier:
    """Train the model and the other members of the ensemble.

    Args:
        source: The result of `from_frames`, `from_networkx` or `from_pyg`.
        settings: Keys of params.yaml, nested or dotted, such as {"model.layers": 3}.
    """
    check_type(source, Source, f"fit takes {SOURCE_DESCRIPTION}")
    params = _validate_params(settings or {})
    raw_dataset, report_lines = source.read()
    print(*report_lines, sep="\n", end="\n" * bool(report_lines))
    dataset, columns = preprocess_dataset(raw_dataset, params.preprocess, params.split)
    for message in dataset.schema.get("excluded_columns", {}).values():
        print(message)
    findings = audit_data(
        dataset, to_simple_graph(dataset.graph.adjacency), raw_dataset.graph.columns, columns
    )
    needs_walks = params.model.walk_features or params.baselines.random_walk.enabled
    features = featurize_graph(
        dataset.graph, columns, params.preprocess, params.walks if needs_walks else None
    )
    engineering: EngineeringState = {}
    if params.ensemble.members != [MODEL] or make_estimator(params).get_tags().uses_engineered:
        engineered, engineering = fit_engineered_features(dataset.graph, columns)
        features = replace(features, engineered=engineered)
    trained = train_model(dataset, features, params)
    parts = FittedParts(
        refit_model(dataset, features, params, trained),
        train_members(dataset, features, params.ensemble, params.runs),
    )
    result, saved = assemble_ensemble(dataset, columns, engineering, parts, params.ensemble)
    state = _FitState(params, features, trained.predictions, parts, result, findings)
    return Classifier(saved, PreparedDataset(dataset, columns), state)


def load(
    path: str | PathLike[str], own_model: str = "", training_graph: Source | None = None
) -> Classifier:
    """Load a saved model.

    Args:
        path: A file from `Classifier.save`, or the pipeline's data/train/model.safetensors.
        own_model: "module:Class" for a model of your own, which is imported only if you name it.
        training_graph: The source that the model was fitted on. A saved model does not contain it,
            and `predict` needs it for new nodes whose edges name training nodes, and for a
            graph that lacks the training labels.
    """
    saved = SavedModel.load(Path(path), own_model, load_artifact)
    if training_graph is None:
        return Classifier(saved)
    check_type(training_graph, Source, f"training_graph takes {SOURCE_DESCRIPTION}")
    if training_graph.arrays is not None:
        return Classifier(saved, prepare_training_arrays(saved, training_graph.arrays))
    return Classifier(
        saved, read_training_graph(saved, training_graph.options, training_graph.tables)
    )


def _validate_params(settings: Mapping[str, Any]) -> Params:
    return validate_settings(Params, nest_keys(flatten_keys(dict(settings))), "the settings")

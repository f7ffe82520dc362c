"""scikit-learn estimators over the ensemble, whose `X` is a column of node ids."""

import io
import warnings
from abc import abstractmethod
from collections.abc import Mapping
from contextlib import nullcontext, redirect_stdout
from dataclasses import replace
from typing import Any, Self, cast

import numpy as np
import pandas as pd
import pyarrow as pa
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from nodewise.api.classifier import SOURCE_DESCRIPTION, fit
from nodewise.api.sources import Source, check_type, convert_frame
from nodewise.data.dataset import Dataset
from nodewise.data.task import Task
from nodewise.errors import UserError, format_list
from nodewise.evaluation.audit.column_exclusion import group_vector_elements
from nodewise.io.tables.ids import UNKNOWN_INDEX, find_node_indices
from nodewise.io.tables.labels import match_positive_class
from nodewise.tasks.classification import MAX_CLASS_COUNT, Classification
from nodewise.tasks.classification.calibration import ClassCalibration
from nodewise.tasks.regression import Regression, find_label_problem

MIN_COPY_CORRELATION = 1 - 1e-6  # of ranks, which rounding to float32 can tie


class _NodeEstimator(BaseEstimator):
    def __init__(
        self, graph: Source, settings: Mapping[str, Any] | None = None, verbose: bool = False
    ) -> None:
        """Store the parameters. Nothing is read until `fit`.

        Args:
            graph: The result of `from_frames`, `from_networkx` or `from_pyg`, with all nodes. Its
                own labels and splits are not used.
            settings: Keys of params.yaml, as for `api.fit`.
            verbose: Whether `fit` prints its progress.
        """
        self.graph, self.settings, self.verbose = graph, settings, verbose

    @abstractmethod
    def _encode_labels(self, y: np.ndarray) -> tuple[Task, np.ndarray]:
        """The task, and the label values of `y`."""

    @abstractmethod
    def _is_label_copy(self, column: pd.Series, values: np.ndarray) -> bool:
        """Whether `column` only restates the label `values` of the same nodes."""

    def fit(self, X: Any, y: Any) -> Self:
        """Fit the ensemble on the labels `y` of the nodes `X`. All other nodes are unlabelled."""
        check_type(self.graph, Source, f"graph takes {SOURCE_DESCRIPTION}")
        check_consistent_length(X, y)
        y = column_or_1d(y)
        if missing_count := pd.isna(y).sum():
            raise UserError(f"y has {missing_count:,} missing values. Leave those nodes out of X.")
        task, values = self._encode_labels(y)
        dataset = self.graph.read(reads_labels=False)[0]
        nodes = _find_nodes(X, dataset.graph.ids)
        labels = np.full(len(dataset), task.missing_label, values.dtype)
        labels[nodes] = values
        if len(conflicts := nodes[labels[nodes] != values]):
            raise UserError(f"X has the id {dataset.graph.ids[conflicts[0]]!r} with two labels.")

        with nullcontext() if self.verbose else redirect_stdout(io.StringIO()):
            if names := self._list_label_copies(dataset, nodes, values):
                print(f"Left out, since they restate y: {format_list(names)}.")
                ignored = [*self.graph.options.get("ignore", ()), *names]
                source = replace(self.graph, options=self.graph.options | {"ignore": ignored})
                dataset = source.read(reads_labels=False)[0]
            dataset = replace(dataset, task=task, labels=labels, splits=dataset.splits[:0])
            self.predictor_ = fit(Source(arrays=dataset), self.settings)
        for message in self.predictor_.list_leaks():
            warnings.warn(message, stacklevel=2)
        self._node_ids = dataset.graph.ids
        return self

    def _list_label_copies(
        self, dataset: Dataset, nodes: np.ndarray, values: np.ndarray
    ) -> list[str]:
        """Such a column would also give the labels that were not passed to `fit`."""
        if dataset.graph.columns is None or not dataset.graph.columns.num_columns:
            return []
        columns = dataset.graph.columns.take(nodes).to_pandas()
        return [
            name
            for name, elements in group_vector_elements(dataset.schema).items()
            if name not in dataset.schema.get("kept_columns", [])
            and any(self._is_label_copy(columns[element], values) for element in elements)
        ]

    def _select_outputs(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "predictor_")
        return self.predictor_.get_outputs()[_find_nodes(X, self._node_ids)]


class NodeClassifier(ClassifierMixin, _NodeEstimator):
    """Predicts the classes of a graph's nodes. `predictor_` is the result of `api.fit`."""

    def _encode_labels(self, y: np.ndarray) -> tuple[Task, np.ndarray]:
        check_classification_targets(y)
        self.classes_, values = np.unique(y, return_inverse=True)
        if not 2 <= len(self.classes_) <= MAX_CLASS_COUNT:
            raise UserError(f"y has {len(self.classes_):,} classes, not 2 to {MAX_CLASS_COUNT:,}.")
        options, names = self.graph.options, list(map(str, self.classes_))
        positive_class = match_positive_class(str(options.get("positive_class", "")), names)
        task = Classification(tuple(names), options.get("metric", "auto"), positive_class)
        return task, values.astype(np.int32)

    def _is_label_copy(self, column: pd.Series, values: np.ndarray) -> bool:
        return np.array_equal(pd.factorize(column)[0], pd.factorize(values)[0])

    def predict_proba(self, X: Any) -> np.ndarray:
        """The calibrated probabilities, as the nodes of `X` by `classes_`."""
        outputs = self._select_outputs(X)
        probabilities = self._get_calibration().calibrate(outputs).astype(float)
        return probabilities / probabilities.sum(1, keepdims=True)

    def predict(self, X: Any) -> np.ndarray:
        """The class of each node of `X`, with the dtype of `y`."""
        outputs, calibration = self._select_outputs(X), self._get_calibration()
        return self.classes_[calibration.predict_classes(calibration.calibrate(outputs))]

    def _get_calibration(self) -> ClassCalibration:
        return cast(ClassCalibration, self.predictor_.saved.main.calibration)


class NodeRegressor(RegressorMixin, _NodeEstimator):
    """Predicts a number for a graph's nodes. `predictor_` is the result of `api.fit`."""

    def _encode_labels(self, y: np.ndarray) -> tuple[Task, np.ndarray]:
        values = y.astype(float)
        if problem := find_label_problem(values):
            raise UserError(f"y {problem}")
        return Regression(("y",)), values

    def _is_label_copy(self, column: pd.Series, values: np.ndarray) -> bool:
        """Equal ranks also find a transformed label, such as a logarithm."""
        if column.dtype.kind not in "biuf" or column.hasnans or column.nunique() < 2:
            return False
        return abs(column.rank().corr(pd.Series(values).rank())) > MIN_COPY_CORRELATION

    def predict(self, X: Any) -> np.ndarray:
        """The expected label of each node of `X`."""
        return self._select_outputs(X)[:, 0].astype(float)

    def predict_interval(self, X: Any, coverage: float = 0.9) -> np.ndarray:
        """The lower and the upper end of each node's conformal interval, as two columns."""
        check_is_fitted(self, "predictor_")
        table = self.predictor_.predict(coverage=coverage)
        return table[["lower", "upper"]].to_numpy()[_find_nodes(X, self._node_ids)]


def _find_nodes(ids: Any, node_ids: list[str]) -> np.ndarray:
    """The index of each of `ids` in `node_ids`. They are matched as the endpoints of edges are."""
    frame = pd.DataFrame(ids).reset_index(drop=True)
    if frame.shape[1] != 1:
        raise UserError(f"X must be one column of node ids, and has {frame.shape[1]} columns.")
    table = convert_frame("X", frame.set_axis(["id"], axis=1))
    indices = find_node_indices(table, ["id"], pa.array(node_ids))["id"]
    if len(rows := np.flatnonzero(indices == UNKNOWN_INDEX)):
        unknown_ids = format_list(map(repr, frame.iloc[rows, 0].tolist()))
        raise UserError(f"X has ids that the graph lacks: {unknown_ids}.")
    return indices

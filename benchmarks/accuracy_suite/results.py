"""Scores a method's output, and stores one JSON line for each graph, seed and method."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import mean_absolute_error, r2_score, roc_auc_score

Row = dict[str, Any]
Results = dict[tuple[str, int, str], Row]  # by graph, seed and method
MIN_PROBABILITY = 1e-6  # keeps the log loss finite for a class that a method never predicts


def score_predictions(truth: pd.Series, predicted: pd.Series, probabilities: pd.DataFrame) -> Row:
    """The scores on the nodes of `truth`. All three arguments are indexed by node id."""
    is_correct = predicted.loc[truth.index] == truth
    classes = probabilities.columns.union(truth.unique())
    values = probabilities.loc[truth.index].reindex(columns=classes, fill_value=0).to_numpy()
    true_class_probabilities = values[np.arange(len(truth)), classes.get_indexer(truth)]
    return {
        "accuracy": is_correct.mean(),
        "roc_auc": roc_auc_score(truth == classes[1], values[:, 1]) if len(classes) == 2 else None,
        "log_loss": -np.log(true_class_probabilities.clip(MIN_PROBABILITY)).mean(),
        "is_correct": is_correct.astype(int).to_dict(),
    }


def score_numbers(truth: pd.Series, predicted: pd.Series, intervals: pd.DataFrame) -> Row:
    """Like `score_predictions`. The mean of `r2_terms` is R². `intervals` may have no columns."""
    truth, predicted = truth.astype(float), predicted.loc[truth.index].astype(float)
    coverage = None
    if "lower" in intervals:
        intervals = intervals.loc[truth.index]
        coverage = truth.between(intervals["lower"], intervals["upper"]).mean()
    return {
        "r2": r2_score(truth, predicted),
        "mae": mean_absolute_error(truth, predicted),
        "coverage": coverage,
        "r2_terms": (1 - (truth - predicted) ** 2 / truth.var(ddof=0)).round(6).to_dict(),
    }


def read_results(path: Path) -> Results:
    """A later row replaces an earlier one with the same graph, seed and method."""
    rows = map(json.loads, path.read_text().splitlines()) if path.exists() else ()
    return {(row["graph"], row["seed"], row["method"]): row for row in rows}


def append_result(path: Path, row: Row) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        file.write(json.dumps(row, separators=(",", ":")) + "\n")

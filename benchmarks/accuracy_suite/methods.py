"""Runs nodewise or a rival on a case. No method reads truth.csv."""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import lightgbm
import numpy as np
import pandas as pd
from sklearn.model_selection import KFold, StratifiedKFold

from benchmarks.accuracy_suite.cases import read_table
from benchmarks.accuracy_suite.graph_features import build_graph_features
from benchmarks.project import Project

AUTOGLUON_SCRIPT = Path(__file__).with_name("autogluon_script.py")
Details = dict[str, Any]
# Training features, their labels and test features -> outputs and details. Integer labels are class
# indices, whose outputs are probabilities. Float labels are numbers, as are their outputs.
Rival = Callable[[np.ndarray, np.ndarray, np.ndarray], tuple[np.ndarray, Details]]


class MethodOutput(NamedTuple):
    predicted: pd.Series  # classes as text, or numbers, indexed by node id
    uncertainty: pd.DataFrame  # by node id: each class's probability, or any `lower` and `upper`
    details: Details  # `seconds`, `cpu_seconds` and the method's own measurements


@contextmanager
def measure_time() -> Iterator[Details]:
    """On exit, the dictionary has the wall time, and the CPU time including child processes."""
    details: Details = {}
    start_time, start_cpu_time = time.perf_counter(), sum(os.times()[:4])
    yield details
    details["seconds"] = time.perf_counter() - start_time
    details["cpu_seconds"] = sum(os.times()[:4]) - start_cpu_time
    details["load_average"] = os.getloadavg()[0]  # shows whether other processes competed


def run_nodewise(case_directory: Path) -> MethodOutput:
    """Run `nodewise add` and the default `dvc repro` in a new project. Only the latter is timed."""
    options = json.loads((case_directory / "options.json").read_text())
    options |= {name: case_directory.resolve() / f"{name}.csv" for name in ("nodes", "edges")}
    with tempfile.TemporaryDirectory() as directory:
        project = Project.create(Path(directory))
        project.run("nodewise", "add", "case", *(f"--{k}={v}" for k, v in options.items()))
        with measure_time() as details:
            project.run("dvc", "repro")
        table = read_table(project.path / "data/results/predictions.csv").set_index("id")
        details["summary"] = json.loads((project.path / "metrics/summary.json").read_text())
    if "lower" in table:
        return MethodOutput(table["predicted"], table[["lower", "upper"]], details)
    probabilities = table.filter(regex="^p_").rename(columns=lambda name: name.removeprefix("p_"))
    return MethodOutput(table["predicted"], probabilities, details)


def run_rival(case_directory: Path, predict: Rival, is_numeric: bool = False) -> MethodOutput:
    """Fit on the graph features of all labelled nodes. The time includes building them."""
    with measure_time() as details:
        with measure_time() as feature_time:
            nodes = read_table(case_directory / "nodes.csv")
            nodes = nodes.astype({"label": float}) if is_numeric else nodes
            features = build_graph_features(nodes, read_table(case_directory / "edges.csv"))
        indices, classes = pd.factorize(nodes["label"], sort=True)
        labels, is_known = nodes["label"].to_numpy() if is_numeric else indices, indices >= 0
        values, own_details = predict(features[is_known], labels[is_known], features[~is_known])
    details |= {"feature_seconds": feature_time["seconds"], "feature_count": features.shape[1]}
    ids, details = nodes["id"][~is_known], details | own_details
    if is_numeric:
        return MethodOutput(pd.Series(values, ids), pd.DataFrame(index=ids), details)
    probabilities = pd.DataFrame(values, index=ids, columns=classes)
    return MethodOutput(probabilities.idxmax(axis=1), probabilities, details)


def predict_with_lightgbm(
    train: np.ndarray, labels: np.ndarray, test: np.ndarray
) -> tuple[np.ndarray, Details]:
    """Choose the number of rounds on a fifth of the labels, stratified by class, and refit."""
    objective, class_count = "regression", 1
    if labels.dtype.kind != "f":
        class_count = int(labels.max()) + 1
        objective = "binary" if class_count == 2 else "multiclass"
    params = {
        "learning_rate": 0.05,
        "feature_fraction": 0.5,
        "bagging_fraction": 0.8,
        "bagging_freq": 1,
        "lambda_l2": 1.0,
        "min_data_in_leaf": int(np.clip(len(labels) // 50, 3, 20)),  # 20 underfits small graphs
        "seed": 0,
        "deterministic": True,
        "force_col_wise": True,
        "verbosity": -1,
        "objective": objective,
        "num_class": 1 if class_count == 2 else class_count,
    }
    splitter = (StratifiedKFold if class_count > 1 else KFold)(5, shuffle=True, random_state=0)
    inner_train, inner_val = (
        lightgbm.Dataset(train[indices], labels[indices])
        for indices in next(splitter.split(train, labels))
    )
    stopping = lightgbm.early_stopping(50, verbose=False)
    booster = lightgbm.train(params, inner_train, 2000, [inner_val], callbacks=[stopping])
    round_count = booster.best_iteration
    values = lightgbm.train(params, lightgbm.Dataset(train, labels), round_count).predict(test)
    outputs = np.column_stack([1 - values, values]) if class_count == 2 else values
    return outputs, {"version": lightgbm.__version__, "round_count": round_count}


def predict_with_autogluon(
    python: str, train: np.ndarray, labels: np.ndarray, test: np.ndarray
) -> tuple[np.ndarray, Details]:
    """Run autogluon_script.py with the interpreter `python`."""
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        np.savez(directory / "input.npz", train=train, labels=labels, test=test)
        subprocess.run([python, "-I", "-Wignore", AUTOGLUON_SCRIPT, directory], check=True)
        details = json.loads((directory / "details.json").read_text())
        return np.load(directory / "outputs.npy"), details

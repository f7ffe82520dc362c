"""LightGBM on feature rows. An epoch is a round, so early stopping is the same as for a network."""

from collections.abc import Iterator
from typing import Any

import lightgbm
import numpy as np

from nodewise.config.train import Train
from nodewise.data.history import Curve
from nodewise.data.labels import Fold
from nodewise.data.task import Task
from nodewise.estimators.base import State
from nodewise.nn.early_stopping import EpochResult, run_epochs
from nodewise.runtime.workers import count_threads

BOOSTING_KEYS = tuple(f"train.{key}" for key in ("max_epochs", "patience", "monitor"))


def fit_booster(
    train_rows: Any,
    val_rows: Any,
    fold: Fold,
    task: Task,
    options: dict[str, Any],
    settings: Train,
    seed: int,
    traced_rows: Any = None,
) -> tuple[State, Curve]:
    """The state for `load_booster`, and the curve.

    Args:
        train_rows: The features of `fold.train`.
        val_rows: The features of `fold.val`.
        fold: The labels.
        task: Gives the objective, and the loss and metric for early stopping.
        options: LightGBM's parameters for the trees.
        settings: Gives `BOOSTING_KEYS` and `trace`.
        seed: The seed of the run.
        traced_rows: The features of all nodes, which only `settings.trace` needs.
    """
    train, val = fold.train, fold.val
    options = (
        options
        | _select_objective(task)
        | {
            # A 31-bit seed. Another derivation would change every run's trees.
            "seed": int(np.random.RandomState(seed).randint(2**31, size=2)[1]),
            "deterministic": True,
            "force_col_wise": True,
            "metric": "None",
            "verbosity": -1,
        }
    )
    train_set = lightgbm.Dataset(train_rows, train.values, params=options)
    booster = lightgbm.Booster(options, train_set)
    if len(val):
        booster.add_valid(train_set.create_valid(val_rows, val.values, params=options), "val")

    def evaluate_set(outputs: np.ndarray, evaluated_set: lightgbm.Dataset) -> Any:
        if outputs.ndim == 1:
            outputs = np.column_stack([1 - outputs, outputs][-task.output_width :])
        if evaluated_set is train_set:
            return [("loss", task.compute_loss(train.values, outputs), False)]
        loss, score = (
            task.compute_loss(val.values, outputs),
            task.metric.compute(val.values, outputs),
        )
        return [("loss", loss, False), ("score", score, True)]

    def iterate_epochs() -> Iterator[EpochResult]:
        while True:
            booster.update()
            results = booster.eval_train(evaluate_set) + booster.eval_valid(evaluate_set)
            yield EpochResult(*(result[2] for result in results))

    def predict_labels() -> np.ndarray:
        return compute_logits(booster, traced_rows, task).argmax(1)

    curve = run_epochs(iterate_epochs(), settings, task, fold, seed, lambda: None, predict_labels)
    # LightGBM's text format, without the machine-dependent parameters at its end.
    text = booster.model_to_string(curve.kept_epoch).split("\nparameters:")[0]
    return {"booster": np.frombuffer(text.encode(), np.uint8)}, curve


def load_booster(state: State) -> lightgbm.Booster:
    return lightgbm.Booster(model_str=state["booster"].tobytes().decode())


def compute_logits(booster: lightgbm.Booster, rows: Any, task: Task) -> np.ndarray:
    scores = booster.predict(rows, raw_score=True, num_threads=count_threads(rows.shape[0]))
    logits = np.asarray(scores, np.float32)
    if task.output_width == 2:
        return np.column_stack([-logits / 2, logits / 2])
    return logits.reshape(-1, task.output_width)


def _select_objective(task: Task) -> dict[str, Any]:
    multiclass = {"objective": "multiclass", "num_class": task.output_width}
    objectives: dict[str, dict[str, Any]] = {
        "cross_entropy": multiclass if task.output_width > 2 else {"objective": "binary"},
        "squared_error": {"objective": "regression"},
        "poisson": {"objective": "poisson"},
    }
    return objectives[task.loss_name]

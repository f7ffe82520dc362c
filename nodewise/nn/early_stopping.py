"""One run's epoch loop with early stopping. Boosting uses it too, so it imports no torch."""

import math
import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from nodewise.config.train import Train
from nodewise.data.history import Curve
from nodewise.data.labels import Fold
from nodewise.data.task import Task
from nodewise.errors import UserError
from nodewise.runtime.progress import PROGRESS_INTERVAL_SECONDS


class EpochResult(NamedTuple):
    train_loss: float
    val_loss: float = math.nan
    val_score: float = math.nan


def make_divergence_error(seed: int, epoch_number: int) -> UserError:
    return UserError(
        f"The loss of the run with seed {seed} is not finite at epoch {epoch_number}. "
        "Lower train.lr, or scale the features with model.features=standard."
    )


def run_epochs(
    epochs: Iterator[EpochResult],
    settings: Train,
    task: Task,
    fold: Fold,
    seed: int,
    save_best_weights: Callable[[], object],
    predict_labels: Callable[[], np.ndarray],
) -> Curve:
    """Consume `epochs` until validation stops improving, or for `settings.max_epochs`.

    Args:
        epochs: Trains for one epoch on each iteration.
        settings: Gives `max_epochs`, `patience`, `monitor` and `trace`.
        task: Its metric gives the direction of `EpochResult.val_score`.
        fold: Without validation nodes, the last epoch is the best.
        seed: Identifies the run in messages.
        save_best_weights: Called after each epoch that is the best so far.
        predict_labels: Returns every node's predicted label. Called only if `settings.trace`.
    """
    if settings.trace and not task.can_be_traced:
        raise UserError(f"params.yaml: train.trace does not apply to {task.name}. Set it to false.")
    has_val, direction = len(fold.val) > 0, task.metric.direction
    best_epoch_number, best_rank = 0, (-math.inf, -math.inf)
    history, trace = [], []
    next_report_time = time.monotonic() + PROGRESS_INTERVAL_SECONDS
    for epoch_number, epoch in enumerate(epochs, 1):
        history.append(epoch)
        if not math.isfinite(epoch.train_loss + (epoch.val_loss if has_val else 0)):
            raise make_divergence_error(seed, epoch_number)
        if settings.trace:
            trace.append(predict_labels().astype(np.int16))
        rank = (direction * epoch.val_score if settings.monitor == "auto" else 0, -epoch.val_loss)
        if not has_val or rank > best_rank:
            best_rank, best_epoch_number = rank, epoch_number
            save_best_weights()
        if epoch_number in (settings.max_epochs, best_epoch_number + settings.patience):
            break
        if time.monotonic() > next_report_time:
            next_report_time = time.monotonic() + PROGRESS_INTERVAL_SECONDS
            loss = epoch.train_loss
            print(f"  seed {seed}: epoch {epoch_number}, training loss {loss:.4f}", flush=True)
    return Curve(np.array(history, np.float32), best_epoch_number, np.array(trace, np.int16))

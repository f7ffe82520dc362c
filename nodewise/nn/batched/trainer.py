"""Trains several runs as one batch."""

from collections.abc import Sequence

import numpy as np

from nodewise.data.labels import Fold
from nodewise.data.task import Task
from nodewise.nn.batched.capture import use_capture_stream
from nodewise.nn.batched.loop import fit_batch
from nodewise.nn.batched.networks import NetworkBatch
from nodewise.nn.epochs import TrainingData
from nodewise.nn.trainer import TrainedNetwork, Trainer


def fit_run_batch(
    trainer: Trainer, task: Task, folds: Sequence[Fold], seeds: Sequence[int]
) -> list[TrainedNetwork]:
    """Fit a run for each pair of a fold and a seed. All folds or none have validation nodes."""
    settings = trainer.params.train
    models = [trainer.make_network(task, seed) for seed in seeds]
    with use_capture_stream(trainer.device):
        networks = NetworkBatch(models, seeds, trainer.device)
        traced = trainer.full_view if settings.trace else None
        data = _make_covering_data(trainer, folds)
        curves = fit_batch(networks, data, task, folds, settings, seeds, traced)
        networks.update_models()
    return list(map(TrainedNetwork, models, curves))


def _make_covering_data(trainer: Trainer, folds: Sequence[Fold]) -> TrainingData:
    """Views that do not depend on the batch, so that a run's dropout masks do not either."""
    first = folds[0]
    train_nodes, val_nodes = first.train.node_indices, first.val.node_indices
    if any(fold.has_other_folds or fold is not first for fold in folds):
        train_nodes = np.arange(trainer.node_count)
        val_nodes = train_nodes if len(first.val) else val_nodes
    arguments = trainer.inputs, train_nodes, val_nodes, trainer.params, trainer.device
    return TrainingData.from_nodes(*arguments)

"""The training loop for a batch of runs. The host reads results only between groups of epochs."""

import time
from collections.abc import Sequence
from itertools import islice

import numpy as np
import torch
from torch import Tensor

from nodewise.config.train import Train
from nodewise.data.history import Curve
from nodewise.data.labels import Fold
from nodewise.data.task import Task
from nodewise.nn.batched.capture import repeat_calls
from nodewise.nn.batched.networks import NetworkBatch
from nodewise.nn.batched.stopping import EarlyStopping
from nodewise.nn.batched.validation import IGNORED_LABEL, Validation
from nodewise.nn.early_stopping import PROGRESS_INTERVAL_SECONDS, make_divergence_error
from nodewise.nn.epochs import TrainingData, make_optimizers
from nodewise.nn.network import Network
from nodewise.nn.objectives import OBJECTIVES
from nodewise.nn.views import View

MAX_EPOCHS_BETWEEN_READS = 32


class BatchEpoch:
    """An epoch as a function without arguments, so that it can be captured.

    It validates the previous step and then takes the next, since the two may share the stem.
    """

    def __init__(
        self,
        networks: NetworkBatch,
        data: TrainingData,
        task: Task,
        folds: Sequence[Fold],
        settings: Train,
        traced: View | None,
    ) -> None:
        assert isinstance(data.train, View)
        self.networks, self.data, self.traced = networks, data, traced
        self.objective = OBJECTIVES[task.loss_name]
        self.train_view, nodes = data.train, data.train_nodes
        labels = np.full((len(folds), len(nodes)), IGNORED_LABEL)
        for run, fold in enumerate(folds):
            labels[run, nodes.searchsorted(fold.train.node_indices)] = fold.train.values
        self.train_labels = torch.as_tensor(labels, device=data.device)
        self.validation = Validation(task, folds, data.val_nodes, data.device) if data.val else None
        self.optimizers = make_optimizers(networks.template, settings, networks.weights)
        self.stopping = EarlyStopping(
            list(networks.weights.values()), settings, task.metric.direction
        )
        # Training loss, validation loss and validation score, by runs.
        self.results = torch.full((3, len(folds)), torch.nan, device=data.device)
        self._take_step(None)

    def __call__(self) -> tuple[Tensor, Tensor]:
        """`results` and, where a view is traced, each run's predicted classes."""
        networks, val_view, traced = self.networks, self.data.val, self.traced
        transform = self.objective.transform
        networks.template.eval()
        stem = networks.map_runs(self.train_view.compute_stem) if self.data.shares_stem else None
        with torch.no_grad():
            losses = scores = None
            if val_view and self.validation:
                losses, scores = self.validation.evaluate(
                    networks.map_runs(lambda m, h: transform(val_view.compute_logits(m, h)), stem)
                )
                self.results[1], self.results[2] = losses, scores
            self.stopping.update(losses, scores)
            predicted = self.train_labels[:, :0]
            if traced:
                predicted = networks.map_runs(traced.compute_logits).argmax(2)
            outputs = self.results.clone(), predicted.to(torch.int16)
        self._take_step(stem)
        return outputs

    def _take_step(self, stem: Tensor | None) -> None:
        def compute_loss(model: Network, stem: Tensor | None, labels: Tensor) -> Tensor:
            return model.compute_loss(
                self.train_view.compute_head(model, stem),
                self.train_view.select_outputs,
                labels,
                self.objective,
            )

        self.networks.template.train()
        self.networks.mask_stream.start_step()
        losses = self.networks.map_runs(compute_loss, stem, self.train_labels)
        losses.sum().backward()
        with torch.no_grad():
            self.results[0] = losses
            for optimizer in self.optimizers:
                optimizer.step()


def fit_batch(
    networks: NetworkBatch,
    data: TrainingData,
    task: Task,
    folds: Sequence[Fold],
    settings: Train,
    seeds: Sequence[int],
    traced: View | None = None,
) -> list[Curve]:
    """Train until every run has stopped, and leave each run's best weights in `networks`.

    `data` covers the nodes of all `folds`, of which there is one for each run.
    Call it inside `use_capture_stream`.
    """
    epoch = BatchEpoch(networks, data, task, folds, settings, traced)
    epochs, stopping = repeat_calls(epoch, data.device), epoch.stopping
    result_groups, trace_groups, epoch_count = [], [], 0
    report_at = time.monotonic() + PROGRESS_INTERVAL_SECONDS
    last_epochs = stopping.get_last_epochs()
    while remaining := max(last_epochs) - epoch_count:
        group = islice(epochs, min(remaining, MAX_EPOCHS_BETWEEN_READS))
        copies = [(result.clone(), trace.clone()) for result, trace in group]
        results, traces = (torch.stack(each).cpu().numpy() for each in zip(*copies, strict=True))
        last_epochs = stopping.get_last_epochs()
        is_diverged = ~np.isfinite(results[:, : 2 if data.val else 1]).all(1)
        for index, run in np.argwhere(is_diverged):
            if epoch_count + index < last_epochs[run]:
                raise make_divergence_error(seeds[run], epoch_count + index + 1)
        result_groups.append(results)
        trace_groups.append(traces)
        epoch_count += len(results)
        if time.monotonic() > report_at:
            report_at = time.monotonic() + PROGRESS_INTERVAL_SECONDS
            active_count = sum(last > epoch_count for last in last_epochs)
            print(f"  epoch {epoch_count}, {active_count} of {len(folds)} runs active", flush=True)

    stopping.restore_best_weights()
    results, traces = np.concatenate(result_groups), np.concatenate(trace_groups)
    no_trace = np.zeros(0, np.int16)
    return [
        Curve(results[:last, :, run], best, traces[:last, run] if traced else no_trace)
        for run, (best, last) in enumerate(
            zip(stopping.get_best_epochs(), last_epochs, strict=True)
        )
    ]

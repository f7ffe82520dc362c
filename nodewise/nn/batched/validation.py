"""Every run's validation loss and score, on the device and without synchronising with the host.

The scores equal those of `Task.metric`.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from nodewise.data.labels import Fold
from nodewise.data.task import Task
from nodewise.tasks.classification import Classification

IGNORED_LABEL = -100  # what torch's losses skip by default


class Validation:
    """For outputs whose rows are `nodes`, a sorted set that holds each fold's validation nodes."""

    def __init__(
        self, task: Task, folds: Sequence[Fold], nodes: np.ndarray, device: torch.device
    ) -> None:
        shape = len(folds), max(len(fold.val) for fold in folds)
        indices, labels = np.zeros(shape, np.int64), np.full(shape, IGNORED_LABEL)
        for run, fold in enumerate(folds):
            indices[run, : len(fold.val)] = nodes.searchsorted(fold.val.node_indices)
            labels[run, : len(fold.val)] = fold.val.values
        is_complete = all(len(fold.val) == len(nodes) for fold in folds)
        self._indices = None if is_complete else torch.as_tensor(indices, device=device)
        self._labels = torch.as_tensor(labels, device=device)
        self._is_valid = self._labels != IGNORED_LABEL
        self._columns = self._labels.clamp(min=0).unsqueeze(2)
        self._node_counts = self._is_valid.sum(1).double()
        supports = [np.bincount(fold.val.values, minlength=task.output_width) for fold in folds]
        self._supports = torch.as_tensor(np.stack(supports), device=device).double()
        self._is_negative, self._is_positive = self._labels == 0, self._labels == 1
        self._positive_index = task.positive_index if isinstance(task, Classification) else None
        self._compute_score = getattr(self, f"_compute_{task.metric_name}")

    def evaluate(self, log_probabilities: Tensor) -> tuple[Tensor, Tensor]:
        """The losses and scores of (runs, nodes, classes) outputs, in float64."""
        outputs = log_probabilities
        if self._indices is not None:
            outputs = outputs.gather(1, self._indices.unsqueeze(2).expand(-1, -1, outputs.shape[2]))
        likelihoods = (outputs.gather(2, self._columns).squeeze(2) * self._is_valid).sum(1)
        return likelihoods / -self._node_counts, self._compute_score(outputs)

    def _compute_accuracy(self, outputs: Tensor) -> Tensor:
        return (outputs.argmax(2) == self._labels).sum(1) / self._node_counts

    def _compute_macro_f1(self, outputs: Tensor) -> Tensor:
        predicted = outputs.argmax(2)
        correct_counts, predicted_counts = (  # sums of whole numbers, so exact in any order
            torch.zeros_like(self._supports).scatter_add_(1, predicted, mask.double())
            for mask in (predicted == self._labels, self._is_valid)
        )
        f1 = 2 * correct_counts / (self._supports + predicted_counts).clamp(min=1)
        return f1.sum(1) / (self._supports > 0).sum(1)

    def _compute_roc_auc(self, outputs: Tensor) -> Tensor:
        scores = outputs[:, :, 1].contiguous()
        negatives = scores.where(self._is_negative, torch.inf).sort(1).values
        ranks = torch.searchsorted(negatives, scores)
        ranks += torch.searchsorted(negatives, scores, right=True)  # a tie counts half
        pair_counts = self._supports.prod(1)
        areas = (ranks * self._is_positive).sum(1) / (2 * pair_counts)
        return areas.where(pair_counts > 0, 0.5)

    def _compute_average_precision(self, outputs: Tensor) -> Tensor:
        if self._positive_index is None:  # the folds have no node of the positive class
            return torch.zeros_like(self._node_counts)
        scores = outputs[:, :, self._positive_index].contiguous()
        is_positive = self._labels == self._positive_index
        true_positives, selected_counts = (  # among the nodes whose score is at least this node's
            mask.sum(1, keepdim=True)
            - torch.searchsorted(scores.where(mask, torch.inf).sort(1).values, scores)
            for mask in (is_positive, self._is_valid)
        )
        precisions = true_positives.double() / selected_counts.clamp(min=1)
        return (precisions * is_positive).sum(1) / is_positive.sum(1).clamp(min=1)

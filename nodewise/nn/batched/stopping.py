"""Early stopping for a batch of runs, with the best weights kept on the device."""

from collections.abc import Sequence

import torch
from torch import Tensor

from nodewise.config.train import Train


class EarlyStopping:
    """`weights` have the runs on their first axis. A stopped run trains on, to no effect."""

    def __init__(self, weights: Sequence[Tensor], settings: Train, direction: int) -> None:
        self._weights, self._settings = [tensor.detach() for tensor in weights], settings
        self._direction = direction  # of the score: 1 if higher is better
        self._best_weights = [tensor.clone() for tensor in self._weights]
        run_count, device = len(weights[0]), weights[0].device
        self._epoch_numbers = torch.zeros(run_count, dtype=torch.float64, device=device)
        initial = torch.tensor([[0.0], [torch.inf], [-torch.inf]], dtype=torch.float64)
        self._best = initial.repeat(1, run_count).to(device)  # epoch number, loss and score

    def update(self, losses: Tensor | None, scores: Tensor | None) -> None:
        """Record the current weights' validation results. Without any, the latest are best."""
        self._epoch_numbers += 1
        best_epoch_numbers, best_losses, best_scores = self._best
        if losses is None or scores is None:
            best_epoch_numbers.copy_(self._epoch_numbers)
            is_better = best_epoch_numbers > 0
        else:
            scores = scores if self._direction > 0 else -scores
            is_better = losses < best_losses
            if self._settings.monitor == "auto":
                is_better = torch.where(scores == best_scores, is_better, scores > best_scores)
            is_better &= self._epoch_numbers - best_epoch_numbers <= self._settings.patience
            current = torch.stack([self._epoch_numbers, losses, scores])
            torch.where(is_better, current, self._best, out=self._best)
        for tensor, best in zip(self._weights, self._best_weights, strict=True):
            torch.where(is_better.view(-1, *[1] * (tensor.dim() - 1)), tensor, best, out=best)

    def get_best_epochs(self) -> list[int]:
        """Each run's best epoch, counted from 1. It waits for the device."""
        return [int(number) for number in self._best[0].tolist()]

    def get_last_epochs(self) -> list[int]:
        """The epoch at which each run stops unless it improves. It waits for the device."""
        settings = self._settings
        return [min(n + settings.patience, settings.max_epochs) for n in self.get_best_epochs()]

    def restore_best_weights(self) -> None:
        for tensor, best in zip(self._weights, self._best_weights, strict=True):
            tensor.copy_(best)

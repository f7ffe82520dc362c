"""The training objective for each `Task.loss_name`."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import nll_loss

from nodewise.tasks.regression.losses import LOG_MEAN_BOUNDS


class Objective(NamedTuple):
    transform: Callable[[Tensor], Tensor]  # from logits to the input of the loss and the metric
    compute_loss: Callable[[Tensor, Tensor], Tensor]  # of transformed logits and labels
    activate: Callable[[Tensor], Tensor]  # from logits to the task's outputs
    label_dtype: torch.dtype  # of the labels that `compute_loss` takes

    @property
    def has_class_indices(self) -> bool:
        """Whether a label is an index into the logits."""
        return not self.label_dtype.is_floating_point


def compute_log_probabilities(logits: Tensor) -> Tensor:
    node_count, class_count = logits.shape
    if class_count < 16 and node_count > 200:  # short rows do not fill the CPU's SIMD registers
        return logits.t().log_softmax(0).t()
    return logits.log_softmax(1)


def _keep_logits(logits: Tensor) -> Tensor:
    return logits


def _compute_squared_error(means: Tensor, labels: Tensor) -> Tensor:
    """`mse_loss` resizes its output tensor, which a replayed epoch cannot do."""
    return (means[:, 0] - labels).square().mean()


def _exponentiate_logits(logits: Tensor) -> Tensor:
    return logits.clamp(*LOG_MEAN_BOUNDS).exp()


def _compute_poisson_deviance(means: Tensor, labels: Tensor) -> Tensor:
    """A validation label may be negative, since the training labels alone select this loss."""
    log_ratios = (labels.clamp(math.exp(LOG_MEAN_BOUNDS[0])) / means[:, 0]).log()
    return 2 * (labels * log_ratios - labels + means[:, 0]).mean()


OBJECTIVES = {
    "cross_entropy": Objective(
        compute_log_probabilities, nll_loss, partial(torch.softmax, dim=1), torch.int64
    ),
    "squared_error": Objective(_keep_logits, _compute_squared_error, _keep_logits, torch.float32),
    "poisson": Objective(
        _exponentiate_logits, _compute_poisson_deviance, _exponentiate_logits, torch.float32
    ),
}

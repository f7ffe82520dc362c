"""One epoch: the training steps, followed by a validation pass."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor

from nodewise.config.schema import Params
from nodewise.config.train import Train
from nodewise.data.labels import Fold
from nodewise.data.task import Task
from nodewise.nn.adam import Adam
from nodewise.nn.early_stopping import EpochResult
from nodewise.nn.network import Network, NetworkInputs
from nodewise.nn.objectives import OBJECTIVES
from nodewise.nn.replay import make_replaying_function
from nodewise.nn.sampling import NeighborSampler
from nodewise.nn.views import View, make_views


@dataclass(frozen=True)
class TrainingData:
    """The views of the training and the validation nodes, on one device."""

    train_nodes: np.ndarray
    val_nodes: np.ndarray
    train: View | NeighborSampler
    val: View | None
    shares_stem: bool  # whether one output of the stem serves both views
    device: torch.device

    @classmethod
    def from_nodes(
        cls,
        inputs: NetworkInputs,
        train_nodes: np.ndarray,
        val_nodes: np.ndarray,
        params: Params,
        device: torch.device,
    ) -> Self:
        nodes, hop_count = (train_nodes, val_nodes), inputs.stem_hops + inputs.head_hops
        if batch_size := params.train.batch_size:
            val = make_views(inputs, [val_nodes], device)[0] if len(val_nodes) else None
            fanouts = params.train.get_fanouts(hop_count)
            sampler = NeighborSampler(inputs, batch_size, fanouts, device)
            return cls(*nodes, sampler, val, False, device)
        if not len(val_nodes):
            return cls(*nodes, make_views(inputs, [train_nodes], device)[0], None, False, device)
        views_overlap = inputs.needs_whole_graph or hop_count > 0
        is_stem_random = params.model.input_dropout > 0 or inputs.has_random_stem
        shares_stem = views_overlap and not is_stem_random
        groups = [[train_nodes, val_nodes]] if shares_stem else [[train_nodes], [val_nodes]]
        train, val = (view for group in groups for view in make_views(inputs, group, device))
        return cls(*nodes, train, val, shares_stem, device)


def train_epochs(
    network: Network, data: TrainingData, task: Task, fold: Fold, params: Params, replay: bool
) -> Iterator[EpochResult]:
    """An infinite iterator that trains for one epoch and yields with `network` in eval mode.

    Args:
        network: Updated in place. It must be on `data.device`.
        data: The views of the nodes of `fold`.
        task: Selects the objective and the validation metric.
        fold: The labels to train and validate on.
        params: Gives the optimizer's settings.
        replay: Whether to record an epoch and replay it; see `nodewise.nn.replay`.
    """
    train, objective = data.train, OBJECTIVES[task.loss_name]
    train_labels = torch.as_tensor(
        fold.train.values, dtype=objective.label_dtype, device=data.device
    )
    val_labels = torch.as_tensor(fold.val.values, dtype=objective.label_dtype, device=data.device)
    optimizers = make_optimizers(network, params.train)
    # The mode is set directly, because Module.train() takes a fifth of a small graph's epoch.
    module_attributes = [vars(module) for module in network.modules()]

    stem_view = train if isinstance(train, View) and data.shares_stem else None
    stem = stem_view.compute_stem(network) if stem_view else None
    generator = np.random.default_rng(torch.initial_seed())

    def set_training_mode(is_training: bool) -> None:
        for attributes in module_attributes:
            attributes["training"] = is_training

    def train_step(view: View, labels: Tensor) -> Tensor:
        # No variable holds the logits, so that the backward pass can free them.
        loss = network.compute_loss(
            view.compute_head(network, stem), view.select_outputs, labels, objective
        )
        loss.backward()
        with torch.no_grad():
            for optimizer in optimizers:
                optimizer.step()
        return loss.detach()

    def train_epoch() -> Tensor:
        set_training_mode(True)
        if isinstance(train, View):
            loss = train_step(train, train_labels)
        else:
            batches = train.iterate_batches(data.train_nodes, generator)
            losses = [train_step(view, train_labels[indices]) for view, indices in batches]
            loss = torch.stack(losses).mean()
        set_training_mode(False)
        return loss

    def validate_epoch() -> tuple[Tensor, Tensor]:
        nonlocal stem
        assert data.val
        if stem_view:
            stem = None  # free it before the next allocation
            stem = stem_view.compute_stem(network)
        with torch.no_grad():
            outputs = objective.transform(data.val.compute_logits(network, stem))
            return outputs, objective.compute_loss(outputs, val_labels)

    train_loss = train_epoch()  # not recorded, because the first epoch also fills the caches
    run_training = make_replaying_function(train_epoch) if replay else train_epoch
    run_validation = make_replaying_function(validate_epoch) if replay else validate_epoch
    compute_score = task.metric.compute
    while True:
        if data.val:
            outputs, val_loss = run_validation()
            val_score = compute_score(fold.val.values, outputs.cpu().numpy())
            yield EpochResult(train_loss.item(), val_loss.item(), val_score)
        else:
            yield EpochResult(train_loss.item())
        train_loss = run_training()


def make_optimizers(
    network: Network, settings: Train, stacked_weights: Mapping[str, Tensor] | None = None
) -> list[Adam]:
    """An optimizer for each distinct weight decay.

    Args:
        network: Gives the parameters and their weight decays.
        settings: Gives `lr`, `optimizer` and the default `weight_decay`.
        stacked_weights: For a batch of runs, the tensors to update instead, by parameter name.
    """
    decay_overrides = {
        id(parameter): decay for group, decay in network.list_weight_decays() for parameter in group
    }
    groups = defaultdict(list)
    for name, parameter in network.named_parameters():
        decay = decay_overrides.get(id(parameter), settings.weight_decay)
        groups[decay].append(stacked_weights[name] if stacked_weights else parameter)
    return [Adam(group, settings.lr, decay, settings.optimizer) for decay, group in groups.items()]

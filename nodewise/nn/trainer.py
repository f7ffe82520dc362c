"""Trains one run at a time. A run is a pure function of the graph, fold, settings and seed."""

from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from nodewise.config.schema import Params
from nodewise.data.history import Curve
from nodewise.data.labels import Fold
from nodewise.data.task import Task
from nodewise.nn.copying import copy_tensors
from nodewise.nn.early_stopping import run_epochs
from nodewise.nn.epochs import TrainingData, train_epochs
from nodewise.nn.network import Network, NetworkGraph
from nodewise.nn.objectives import OBJECTIVES
from nodewise.nn.torch_settings import use_cpu_settings, use_deterministic_kernels
from nodewise.nn.views import View, make_views


class TrainedNetwork(NamedTuple):
    network: Network  # with the weights of its best epoch
    curve: Curve


class Trainer:
    """Holds the inputs and views that all runs with the same `params` share on one device.

    Args:
        network_class: The network to train.
        graph: The matrices from which its inputs are built.
        params: Only the sections `model` and `train` are read.
        device: The device of training and prediction.
        thread_count: The number of CPU threads for one run.
        replays: Whether an epoch is recorded once and then replayed; see `nodewise.nn.replay`.
    """

    def __init__(
        self,
        network_class: type[Network],
        graph: NetworkGraph,
        params: Params,
        device: torch.device,
        thread_count: int,
        replays: bool = False,
    ) -> None:
        self.network_class, self.params, self.device = network_class, params, device
        self.thread_count, self.replays = thread_count, replays
        self.node_count = graph.features.shape[0]
        # Features are propagated on torch's default device.
        with use_cpu_settings(thread_count), device:
            if params.train.batch_size:
                self.inputs = network_class.build_sampled_inputs(graph, params.model)
            else:
                self.inputs = network_class.build_inputs(graph, params.model)
        self._latest_data: tuple[Fold, TrainingData] | None = None

    @cached_property
    def full_view(self) -> View:
        return make_views(self.inputs, [np.arange(self.node_count)], self.device)[0]

    def get_training_data(self, fold: Fold) -> TrainingData:
        """Only the latest fold's data is cached, because it can be as large as the graph."""
        if self._latest_data is None or self._latest_data[0] is not fold:
            self._latest_data = None  # free it before the next allocation
            nodes = fold.train.node_indices, fold.val.node_indices
            data = TrainingData.from_nodes(self.inputs, *nodes, self.params, self.device)
            self._latest_data = fold, data
        return self._latest_data[1]

    def make_network(self, task: Task, seed: int) -> Network:
        """A new network on the CPU, so that `seed` gives the same weights for every device."""
        # torch.manual_seed seeds every type of accelerator, which takes a millisecond.
        torch.default_generator.manual_seed(seed)
        return self.network_class(self.params.model, self.inputs, task.output_width)

    def fit_run(self, task: Task, fold: Fold, seed: int) -> TrainedNetwork:
        with use_cpu_settings(self.thread_count), use_deterministic_kernels(self.device):
            data = self.get_training_data(fold)
            if self.device.type == "cuda":
                torch.cuda.manual_seed(seed)
            network = self.make_network(task, seed).to(self.device)
            network.set_known_labels(task.make_inputs(fold.train))
            weights = [tensor.detach() for tensor in (*network.parameters(), *network.buffers())]
            best_weights = [tensor.clone() for tensor in weights]

            @torch.no_grad()
            def predict_labels() -> np.ndarray:
                return self.full_view.compute_logits(network).argmax(1).cpu().numpy()

            epochs = train_epochs(network, data, task, fold, self.params, self.replays)
            save_best_weights = partial(copy_tensors, best_weights, weights)
            curve = run_epochs(
                epochs, self.params.train, task, fold, seed, save_best_weights, predict_labels
            )
            copy_tensors(weights, best_weights)
        return TrainedNetwork(network, curve)

    @torch.no_grad()
    def predict(self, network: Network, task: Task) -> tuple[Tensor, Tensor]:
        """The outputs and the last hidden layer of all nodes, on `self.device`."""
        with use_cpu_settings(self.thread_count), use_deterministic_kernels(self.device):
            return self.full_view.predict(network.to(self.device), OBJECTIVES[task.loss_name])

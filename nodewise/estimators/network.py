"""The estimator and the predictor of every neural network."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor

from nodewise.data.features import Features, Sizes
from nodewise.data.graph import Graph
from nodewise.data.labels import Fold, Labels
from nodewise.data.matrices import Matrix
from nodewise.data.task import Task
from nodewise.estimators.base import ExecutionPlan, Predictor, State
from nodewise.estimators.scaled_input import ScaledInputEstimator, ScaledInputPredictor
from nodewise.nn.devices import GPU, describe_device, requests_gpu, select_device, supports_batches
from nodewise.nn.memory_estimation import estimate_host_bytes, estimate_step_bytes
from nodewise.nn.network import Network, NetworkGraph
from nodewise.nn.run_fitter import RunFitter
from nodewise.nn.trainer import Trainer
from nodewise.runtime.workers import count_threads

OPTIMIZER_KEYS = tuple(
    f"train.{key}"
    for key in ("lr", "weight_decay", "optimizer", "max_epochs", "patience", "monitor", "trace")
)
SIZE_KEYS = ("model.layers", "model.hidden")
NETWORK_KEYS = ("model.dropout", "model.input_dropout", *OPTIMIZER_KEYS)
ADJACENCY_KEYS = ("preprocess.normalization", "preprocess.self_loops")
SAMPLING_KEYS = ("train.batch_size", "train.fanout")


class NetworkPredictor(ScaledInputPredictor[RunFitter]):
    # A network may cache tensors of a graph, so it is valid only for the trainer that built it.
    cached_network: tuple[Trainer, Network] | None = None

    def predict_all(self, graph: Graph, features: Features, known_labels: Labels) -> np.ndarray:
        return self._run_network(graph, features, known_labels)[0].cpu().numpy()

    def predict_and_embed(
        self, graph: Graph, features: Features, known_labels: Labels
    ) -> tuple[np.ndarray, np.ndarray]:
        """The embedding is the last hidden layer."""
        outputs, hidden = self._run_network(graph, features, known_labels)
        return outputs.cpu().numpy(), hidden.cpu().numpy()

    def get_learned_filter(self) -> dict[str, np.ndarray]:
        return self.cached_network[1].compute_learned_filter() if self.cached_network else {}

    def _run_network(
        self, graph: Graph, features: Features, known_labels: Labels
    ) -> tuple[Tensor, Tensor]:
        trainer = self.get_input(graph, features).get_trainer()
        if self.cached_network is None or self.cached_network[0] is not trainer:
            network = trainer.make_network(self.task, seed=0)
            state_dict = {key: torch.tensor(array) for key, array in self.weights.items()}
            network.load_state_dict(state_dict)
            self.cached_network = trainer, network
        self.cached_network[1].set_known_labels(self.task.make_inputs(known_labels))
        return trainer.predict(self.cached_network[1], self.task)


class NetworkEstimator(ScaledInputEstimator[RunFitter]):
    """A subclass sets `network_class`, `param_keys` and `search_space`."""

    network_class: ClassVar[type[Network]]
    predictor_class: ClassVar[type[NetworkPredictor]] = NetworkPredictor

    def count_threads(self, node_count: int) -> int:
        return count_threads(node_count)

    def plan_execution(self, sizes: Sizes) -> ExecutionPlan:
        network_class, params = self.network_class, self.params
        device = select_device(network_class, sizes, params)
        step_bytes = estimate_step_bytes(network_class, sizes, params)
        if device == GPU:  # the host holds only an embedding
            step_bytes = 4 * sizes.node_count * params.model.hidden
        can_sample = "train.batch_size" in self.get_param_keys()
        return ExecutionPlan(
            estimate_host_bytes(sizes, params, step_bytes),
            self.count_threads(sizes.node_count),
            requests_gpu(sizes, params),
            device.type,
            batches_runs=device == GPU and supports_batches(params),
            message=describe_device(network_class, sizes, params, can_sample),
        )

    def build_input(
        self, graph: Graph, features: Features, matrix: Matrix, sizes: Sizes | None
    ) -> RunFitter:
        network_graph = NetworkGraph(matrix, graph.adjacency, features.normalized_adjacency)
        thread_count = self.count_threads(len(graph))
        return RunFitter(self.network_class, network_graph, self.params, thread_count, sizes)

    def fit_runs(
        self,
        graph: Graph,
        features: Features,
        task: Task,
        folds: Sequence[Fold],
        seeds: Sequence[int],
    ) -> list[Predictor]:
        scaling, fitter = self.get_fit_input(graph, features, task)
        predictors: list[Predictor] = []
        for network, curve in fitter.fit_runs(task, folds, seeds):
            weights = {key: tensor.cpu().numpy() for key, tensor in network.state_dict().items()}
            predictor = self.predictor_class(self, task, scaling, weights)
            predictor.curve, predictor.cached_network = curve, (fitter.get_trainer(), network)
            predictors.append(predictor)
        return predictors

    def restore_predictor(self, task: Task, state: State) -> Predictor:
        return self.predictor_class(self, task, *self.split_state(state))

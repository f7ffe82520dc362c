"""The contract of every model and baseline."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from nodewise.config.schema import Params
from nodewise.config.search import SearchSpace
from nodewise.data import artifacts
from nodewise.data.features import Features, Sizes
from nodewise.data.graph import Graph
from nodewise.data.history import Curve
from nodewise.data.labels import Fold, Labels
from nodewise.data.matrices import Matrix, count_bytes
from nodewise.data.task import Task
from nodewise.runtime.memory import MemoryEstimate

State = dict[str, np.ndarray]


@dataclass(frozen=True)
class Tags:
    """Claims about an estimator, each of which the contract test checks."""

    uses_columns: bool = True  # its outputs depend on `Features.columns`
    uses_edges: bool = True  # its outputs depend on the edges or walks, even with columns
    uses_walks: bool = False  # it needs `Features.walks`
    uses_engineered: bool = False  # it needs `Features.engineered`
    uses_labels: bool = False  # `Predictor.predict` reads `known_labels`
    is_inductive: bool = True  # it can score nodes that were absent during the fit
    is_seeded: bool = True  # its outputs depend on the seed

    @property
    def needs_training_graph(self) -> bool:
        """Whether it needs the training nodes, or their labels, to score other nodes."""
        return self.uses_labels or not self.is_inductive


@dataclass(frozen=True)
class ExecutionPlan:
    """How an estimator's runs use this machine."""

    memory: MemoryEstimate  # on the host
    thread_count: int = 1  # of one run
    requests_gpu: bool = False  # then its runs stay in one process
    device_name: str = "cpu"  # which is "cpu" also if a run does not fit the requested GPU
    batches_runs: bool = False  # whether one `fit_runs` call should get all runs
    message: str = ""  # about the device, for the log


class Estimator(ABC):
    """An algorithm with its settings, which are the `model` and `train` sections of `params`."""

    tags: ClassVar[Tags] = Tags()
    param_keys: ClassVar[tuple[str, ...]] = ()  # the shared keys that it reads, as "train.lr"
    search_space: ClassVar[SearchSpace] = SearchSpace()  # what compare tries
    # Whether its best number of epochs grows with the training set, as that of boosting does.
    scales_epochs: ClassVar[bool] = False

    def __init__(self, params: Params) -> None:
        self.params, self.name = params, params.model.name

    def __reduce__(self) -> tuple[type["Estimator"], tuple[Params]]:
        """A worker process gets the settings, and no cached inputs."""
        return type(self), (self.params,)

    @abstractmethod
    def fit_runs(
        self,
        graph: Graph,
        features: Features,
        task: Task,
        folds: Sequence[Fold],
        seeds: Sequence[int],
    ) -> list["Predictor"]:
        """Fit one predictor for each pair of a fold and a seed.

        On a CPU, a predictor must be a function of the graph, the features, its fold, its seed and
        the settings, bit for bit. Every output of `task` occurs among each fold's labels, though
        perhaps only among those for validation.

        Args:
            graph: The prepared graph, with all nodes.
            features: The features of `graph`.
            task: The encoding of the label values, and the outputs to predict.
            folds: The training and validation labels of each run.
            seeds: The random seed of each run.
        """

    @abstractmethod
    def restore_predictor(self, task: Task, state: State) -> "Predictor":
        """The inverse of `Predictor.get_state`."""

    def get_tags(self) -> Tags:
        """The tags at these settings."""
        return self.tags

    def get_param_keys(self) -> tuple[str, ...]:
        """The shared keys that it reads at these settings. Changing any other is refused."""
        return self.param_keys

    def list_feature_blocks(self, features: Features) -> list[Matrix]:
        """The matrices in `features` that it reads."""
        return []

    def depends_on_edges(self, features: Features) -> bool:
        """Whether the edges affect the outputs, directly or through `features`."""
        return self.get_tags().uses_edges

    def precompute(self, graph: Graph, features: Features, task: Task) -> None:  # noqa: B027
        """Optionally cache what all runs share. Forked workers then inherit it."""

    def measure_sizes(self, graph: Graph, features: Features, task: Task) -> Sizes:
        """The input of `plan_execution`."""
        blocks, node_count = self.list_feature_blocks(features), len(graph)
        width, byte_count = sum(block.shape[1] for block in blocks), sum(map(count_bytes, blocks))
        mean_row_entries = min(width, byte_count / 4 / node_count)
        counts = node_count, graph.adjacency.nnz + node_count, width, mean_row_entries
        return Sizes(graph.adjacency, *counts, task.output_width, byte_count)

    def plan_execution(self, sizes: Sizes) -> ExecutionPlan:
        """By default, a run takes one thread, two copies of its input and a few outputs."""
        input_bytes = sizes.feature_bytes + count_bytes(sizes.adjacency) * self.tags.uses_edges
        run_bytes = 2 * input_bytes + sizes.node_count * (600 + 32 * sizes.output_width)
        return ExecutionPlan(MemoryEstimate(input_bytes, run_bytes))


class Predictor(ABC):
    """One fitted run. It holds no graph."""

    curve = Curve()  # its training, if that had epochs; not saved

    def __init__(self, estimator: Estimator, task: Task) -> None:
        self.estimator, self.task = estimator, task

    @abstractmethod
    def predict_all(self, graph: Graph, features: Features, known_labels: Labels) -> np.ndarray:
        """The outputs of `self.task` for every node. See `predict` for the arguments."""

    @abstractmethod
    def get_state(self) -> State:
        """All that was fitted, as arrays. Nothing is pickled."""

    def predict(
        self,
        graph: Graph,
        features: Features,
        known_labels: Labels,
        node_indices: np.ndarray | None = None,
    ) -> np.ndarray:
        """The outputs of `self.task`, as float32.

        Args:
            graph: The training graph or, for an inductive estimator, any other.
            features: The features of `graph`, encoded like those of the fit.
            known_labels: Labels of nodes in `graph` that may serve as inputs, in the encoding of
                `self.task`.
            node_indices: The rows to return. By default, all.
        """
        outputs = self.predict_all(graph, features, known_labels).astype(np.float32, copy=False)
        return outputs if node_indices is None else outputs[node_indices]

    def predict_and_embed(
        self, graph: Graph, features: Features, known_labels: Labels
    ) -> tuple[np.ndarray, np.ndarray]:
        """Every node's outputs and its embedding, which by default is the outputs."""
        outputs = self.predict(graph, features, known_labels)
        return outputs, outputs

    def get_learned_filter(self) -> dict[str, np.ndarray]:
        """For a figure: the gain over the spectrum ("spectrum") and the weight by hop ("hops")."""
        return {}

    def save(self, path: Path) -> None:
        """Write a file that `nodewise.estimators.load_predictor` reads."""
        artifacts.save(path, "predictor", **pack_predictors([self]))


def pack_predictors(predictors: Sequence[Predictor]) -> dict[str, Any]:
    """The artifact content for `predictors`, which all have the same estimator."""
    # The device and the optimiser's settings are omitted, since prediction reads neither.
    sections: Any = {"preprocess": True, "split": True, "model": True, "train": {"batch_size"}}
    arrays = {
        f"{index}/{key}": array
        for index, predictor in enumerate(predictors)
        for key, array in predictor.get_state().items()
    }
    return {
        "params": predictors[0].estimator.params.model_dump(include=sections),
        "predictor_tasks": [predictor.task.get_state() for predictor in predictors],
        **arrays,
    }

"""The interface between a neural network and the training loop."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
from scipy import sparse
from torch import Tensor, nn

from nodewise.config.models import ModelSettings
from nodewise.data.features import Sizes
from nodewise.data.labels import Labels
from nodewise.data.matrices import Matrix
from nodewise.nn.blocks import Block, RowSelector
from nodewise.nn.dropout import Dropout
from nodewise.nn.objectives import Objective
from nodewise.nn.sparse import TorchMatrix

# The range of the normalised Laplacian's spectrum, on which learned filters are evaluated.
LAPLACIAN_EIGENVALUES = np.linspace(0, 2, 41)
WeightDecays = list[tuple[list[nn.Parameter], float]]


class NetworkGraph(NamedTuple):
    """The matrices from which a network builds its `NetworkInputs`."""

    features: Matrix  # scaled according to `model.features`
    adjacency: sparse.csr_array
    normalized_adjacency: sparse.csr_array  # according to `preprocess.normalization`


@dataclass(frozen=True)
class NetworkInputs:
    """What a network reads, for all nodes. It is computed once and shared by all runs."""

    features: list[Matrix]
    adjacencies: list[sparse.csr_array]  # each block holds a submatrix of each
    stem_hops: int = 0  # the number of blocks that `Network.forward_stem` receives
    head_hops: int = 0  # the number of blocks that `Network.forward_head` receives
    needs_whole_graph: bool = False  # whether any node can affect any other, as by batch norm
    has_random_stem: bool = False  # whether the stem has a dropout besides `input_dropout`

    @property
    def feature_count(self) -> int:
        return self.features[0].shape[1]


class Network(nn.Module):
    """A network whose forward pass is `forward_stem` followed by `forward_head`.

    Unless `model.input_dropout` or `NetworkInputs.has_random_stem` is set, the stem must be the
    same in training and evaluation mode: it is computed once an epoch, for both.

    Args:
        settings: The `model` section.
        inputs: The result of `build_inputs` or `build_sampled_inputs`.
        output_width: The number of logits for each node.
    """

    can_be_replayed: ClassVar[bool] = True  # whether its kernel calls are independent of values

    def __init__(self, settings: ModelSettings, inputs: NetworkInputs, output_width: int) -> None:
        super().__init__()
        self.settings = settings
        self.input_dropout = Dropout(settings.input_dropout)
        self.dropout = Dropout(settings.dropout)

    @classmethod
    def build_inputs(cls, graph: NetworkGraph, settings: ModelSettings) -> NetworkInputs:
        """The inputs for full-batch training, which may include precomputed products."""
        raise NotImplementedError

    @classmethod
    def build_sampled_inputs(cls, graph: NetworkGraph, settings: ModelSettings) -> NetworkInputs:
        """The inputs under `train.batch_size`. It must not read the features' values."""
        raise NotImplementedError

    @classmethod
    def estimate_peak_floats(cls, settings: ModelSettings, sizes: Sizes) -> float:
        """The peak number of floats in a training step, for activations and weights."""
        width, layer_count = settings.hidden, settings.layers
        weight_count = width * (sizes.feature_count + width * (layer_count - 1))
        floats_per_node = width * 4 * layer_count + 4 * sizes.output_width
        return sizes.node_count * floats_per_node + 7 * weight_count

    def set_known_labels(self, labels: Labels) -> None:
        """Receive the labels that may be inputs: the training labels, or those of a prediction."""

    def forward_stem(self, features: list[TorchMatrix], blocks: list[Block]) -> Tensor:
        """The forward pass up to the first hidden dropout.

        Args:
            features: `NetworkInputs.features`, with a row for each source of the first block.
            blocks: One for each of `NetworkInputs.stem_hops`.
        """
        raise NotImplementedError

    def forward_head(self, h: Tensor, blocks: list[Block]) -> tuple[Tensor, Tensor]:
        """The rest of the forward pass. It returns the logits and the last hidden layer.

        Args:
            h: The stem's output, with a row for each source of the first block.
            blocks: One for each of `NetworkInputs.head_hops`.
        """
        raise NotImplementedError

    def compute_loss(
        self, logits: Tensor, select_labelled: RowSelector, labels: Tensor, objective: Objective
    ) -> Tensor:
        """The training loss. `select_labelled(logits)` has a row for each of `labels`."""
        return objective.compute_loss(objective.transform(select_labelled(logits)), labels)

    def list_weight_decays(self) -> WeightDecays:
        """Groups of parameters, each with the decay that replaces `train.weight_decay` for it."""
        return []

    def compute_learned_filter(self) -> dict[str, np.ndarray]:
        """The gain at each of `LAPLACIAN_EIGENVALUES` ("spectrum") and of each hop ("hops")."""
        return {}

"""A residual GraphSAGE that also reads known labels. Shi et al. (2021), arXiv:2009.03509.

In each step it is shown a random part of the training labels, and learns to predict the others.
"""

import numpy as np
import torch
from torch import Tensor, nn

from nodewise.config.models import ModelSettings
from nodewise.config.search import make_network_search_space
from nodewise.data.features import Features, Sizes
from nodewise.data.graph import Graph
from nodewise.data.labels import Labels
from nodewise.data.matrices import remove_self_loops
from nodewise.estimators.base import Tags
from nodewise.estimators.network import NETWORK_KEYS, SIZE_KEYS, NetworkEstimator, NetworkPredictor
from nodewise.estimators.sage import SAGELayer
from nodewise.features.adjacency import normalize_adjacency
from nodewise.features.known_labels import assign_buckets
from nodewise.nn.blocks import Block, RowSelector
from nodewise.nn.linear import Linear
from nodewise.nn.network import Network, NetworkGraph, NetworkInputs
from nodewise.nn.objectives import Objective
from nodewise.nn.sparse import TorchMatrix

SHOWN_SHARE = 0.7
BUCKET_COUNT = 3  # to predict the labelled nodes, so that about SHOWN_SHARE stays visible


class LabelSAGE(Network):
    can_be_replayed = False

    @classmethod
    def build_inputs(cls, graph: NetworkGraph, settings: ModelSettings) -> NetworkInputs:
        adjacency = normalize_adjacency(remove_self_loops(graph.adjacency), "row")
        return NetworkInputs(
            [graph.features], [adjacency], head_hops=settings.layers, needs_whole_graph=True
        )

    @classmethod
    def estimate_peak_floats(cls, settings: ModelSettings, sizes: Sizes) -> float:
        return 2.5 * super().estimate_peak_floats(settings, sizes)

    def __init__(self, settings: ModelSettings, inputs: NetworkInputs, output_width: int) -> None:
        super().__init__(settings, inputs, output_width)
        width = settings.hidden
        self.input_layer = Linear(inputs.feature_count, width)
        # A row for each class. A number has two: its factor, and the mark that it is known.
        self.label_embedding = nn.Parameter(0.5 * torch.randn(max(output_width, 2), width))
        self.layers = nn.ModuleList(SAGELayer(width, width, False) for _ in range(settings.layers))
        for layer in self.layers:
            layer.root = Linear(width, width, bias=False)
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(settings.layers + 1))
        self.output_layer = Linear(width, output_width)

    def set_known_labels(self, labels: Labels) -> None:
        dtype = torch.float32 if labels.values.dtype.kind == "f" else torch.int64
        self.known_nodes = torch.tensor(labels.node_indices, dtype=torch.int64)
        self.known_values = torch.tensor(labels.values, dtype=dtype)

    def embed_labels(self, values: Tensor) -> Tensor:
        if values.is_floating_point():
            return values[:, None] * self.label_embedding[0] + self.label_embedding[1]
        return self.label_embedding.index_select(0, values)

    def forward_stem(self, features: list[TorchMatrix], blocks: list[Block]) -> Tensor:
        return self.input_layer(self.input_dropout(features[0]))

    def forward_head(self, h: Tensor, blocks: list[Block]) -> tuple[Tensor, Tensor]:
        nodes, values = self.known_nodes.to(h.device), self.known_values.to(h.device)
        if self.training:
            order = torch.randperm(len(nodes)).to(h.device)
            shown_rows, self.hidden_rows = order.tensor_split([int(SHOWN_SHARE * len(order))])
            nodes, values = nodes[shown_rows], values[shown_rows]
        h = self.dropout(h).index_add(0, nodes, self.embed_labels(values))
        for norm, layer, block in zip(self.norms, self.layers, blocks, strict=False):
            h = h + self.dropout(layer(norm(h), block).relu())
        hidden = self.norms[-1](h)
        return self.output_layer(hidden), hidden

    def compute_loss(
        self, logits: Tensor, select_labelled: RowSelector, labels: Tensor, objective: Objective
    ) -> Tensor:
        outputs = objective.transform(select_labelled(logits).index_select(0, self.hidden_rows))
        return objective.compute_loss(outputs, labels[self.hidden_rows])


class LabelSAGEPredictor(NetworkPredictor):
    def predict_and_embed(
        self, graph: Graph, features: Features, known_labels: Labels
    ) -> tuple[np.ndarray, np.ndarray]:
        """A labelled node is predicted with its own label hidden, as in training."""
        outputs, embedding = super().predict_and_embed(graph, features, known_labels)
        buckets = assign_buckets(known_labels, BUCKET_COUNT)
        for bucket in np.unique(buckets):
            nodes, visible = known_labels.node_indices[buckets == bucket], buckets != bucket
            results = super().predict_and_embed(graph, features, known_labels.select(visible))
            outputs[nodes], embedding[nodes] = (rows[nodes] for rows in results)
        return outputs, embedding

    def predict_all(self, graph: Graph, features: Features, known_labels: Labels) -> np.ndarray:
        return self.predict_and_embed(graph, features, known_labels)[0]


class LabelSAGEEstimator(NetworkEstimator):
    network_class, predictor_class = LabelSAGE, LabelSAGEPredictor
    tags = Tags(uses_labels=True)
    param_keys = (*SIZE_KEYS, *NETWORK_KEYS)
    search_space = make_network_search_space(
        {"model.layers": (2, 3, 5)}, large_graph_choices={"model.layers": (2, 3)}
    )

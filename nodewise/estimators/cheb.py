"""ChebNet: H' = ReLU(sum_k T_k(L - I) H W_k + b). Defferrard et al. (2016), arXiv:1606.09375.

L is the normalised Laplacian, whose largest eigenvalue is taken to be 2.
"""

from functools import reduce
from itertools import islice
from typing import cast

import numpy as np
import torch
from torch import Tensor, nn

from nodewise.config.models import ModelSettings
from nodewise.config.search import STANDARD_INPUT_SETTINGS, make_network_search_space
from nodewise.data.features import Sizes
from nodewise.data.matrices import remove_self_loops
from nodewise.estimators.network import NETWORK_KEYS, SIZE_KEYS, NetworkEstimator
from nodewise.features.adjacency import normalize_adjacency
from nodewise.nn.blocks import Block
from nodewise.nn.layers import list_layer_shapes
from nodewise.nn.linear import Linear
from nodewise.nn.network import LAPLACIAN_EIGENVALUES, Network, NetworkGraph, NetworkInputs
from nodewise.nn.sparse import TorchMatrix


class ChebyshevLayer(nn.Module):
    """sum_k T_k(L - I) H W_k + b, for k from 0 to `order`. It takes `order` blocks."""

    def __init__(self, input_width: int, output_width: int, order: int) -> None:
        super().__init__()
        self.terms = nn.ModuleList(
            Linear(input_width, output_width, bias=k == 0) for k in range(order + 1)
        )
        self.is_widening = input_width < output_width

    def forward(self, h: TorchMatrix, blocks: list[Block]) -> Tensor:
        if isinstance(h, Tensor) and self.is_widening:
            return self._aggregate_then_transform(h, blocks)
        # Clenshaw's recurrence, from the highest term down: one sparse product for each block.
        terms = [linear(h) for linear in self.terms]
        current, previous = terms.pop(), None
        for block in blocks:
            terms = [block.select_targets(term) for term in terms]
            following = torch.add(terms.pop(), block.adjacency @ current, alpha=2 if terms else 1)
            if previous is not None:
                following = following - block.select_targets(previous)
            current, previous = following, block.select_targets(current)
        return current

    def _aggregate_then_transform(self, h: Tensor, blocks: list[Block]) -> Tensor:
        bases = [h]  # T_k(L - I) H, by k
        for block in blocks:
            aggregated = block.adjacency @ bases[-1]
            bases = [block.select_targets(basis) for basis in bases]
            bases.append(2 * aggregated - bases[-2] if len(bases) > 1 else aggregated)
        terms = (linear(basis) for linear, basis in zip(self.terms, bases, strict=True))
        return reduce(torch.add, terms)

    def compute_response(self) -> np.ndarray:
        """The matrix that the layer applies at each of `LAPLACIAN_EIGENVALUES`."""
        weights = np.stack([p.numpy(force=True) for p in self.parameters() if p.dim() == 2])
        bases = np.polynomial.chebyshev.chebvander(LAPLACIAN_EIGENVALUES - 1, len(weights) - 1)
        return np.tensordot(bases, weights, 1)


class ChebNet(Network):
    @classmethod
    def build_inputs(cls, graph: NetworkGraph, settings: ModelSettings) -> NetworkInputs:
        shifted_laplacian = -normalize_adjacency(remove_self_loops(graph.adjacency), "symmetric")
        order = settings.cheb.order
        head_hops = order * (settings.layers - 1)
        return NetworkInputs(
            [graph.features], [shifted_laplacian], stem_hops=order, head_hops=head_hops
        )

    @classmethod
    def estimate_peak_floats(cls, settings: ModelSettings, sizes: Sizes) -> float:
        return super().estimate_peak_floats(settings, sizes) * (1 + settings.cheb.order / 2)

    def __init__(self, settings: ModelSettings, inputs: NetworkInputs, output_width: int) -> None:
        super().__init__(settings, inputs, output_width)
        widths, order = (inputs.feature_count, settings.hidden, output_width), settings.cheb.order
        shapes = list_layer_shapes(*widths, settings.layers)
        self.layers = nn.ModuleList(ChebyshevLayer(*shape, order) for shape in shapes)

    def forward_stem(self, features: list[TorchMatrix], blocks: list[Block]) -> Tensor:
        return self.layers[0](self.input_dropout(features[0]), blocks)

    def forward_head(self, h: Tensor, blocks: list[Block]) -> tuple[Tensor, Tensor]:
        hidden, order = h, self.settings.cheb.order
        for index, layer in enumerate(islice(self.layers, 1, None)):
            hidden = h.relu()
            h = layer(self.dropout(hidden), blocks[index * order : (index + 1) * order])
        return h, hidden

    def compute_learned_filter(self) -> dict[str, np.ndarray]:
        """The Frobenius norm of the product of the layers' responses, which ignores the ReLUs."""
        responses = (cast(ChebyshevLayer, layer).compute_response() for layer in self.layers)
        return {"spectrum": np.linalg.norm(reduce(np.matmul, responses), axis=(1, 2))}


class ChebNetEstimator(NetworkEstimator):
    network_class = ChebNet
    param_keys = (*SIZE_KEYS, *NETWORK_KEYS)
    search_space = make_network_search_space(
        {"model.cheb.order": (1, 2, 3), "model.hidden": (32, 64)},
        {**STANDARD_INPUT_SETTINGS, "model.hidden": 16},
        large_graph_choices={"model.hidden": (32,), "model.cheb.order": (1, 2)},
    )

"""PyG's GCN on a GPU, with every optimisation that applies to one run at a time."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch_geometric.nn import GCNConv
from torch_geometric.nn.conv.gcn_conv import gcn_norm

from benchmarks.graphs import BenchmarkData
from benchmarks.peers import to_tensor
from nodewise.config.schema import Params
from nodewise.data.dataset import PRIMARY_SPLIT, TEST, TRAIN, VAL
from nodewise.data.matrices import to_dense
from nodewise.data.predictions import plan_runs

WARM_UP_EPOCHS = 2
_matrices: dict[str, tuple[Tensor, Tensor]] = {}  # CSR matrices with their transposes


class Variant(NamedTuple):
    adjacency: str  # "edge_index", "csr", or "cached csr", whose transpose is stored
    is_compiled: bool = False
    is_captured: bool = False
    has_csr_features: bool = False

    def __str__(self) -> str:
        options = zip(("torch.compile", "CUDA graph", "CSR features"), self[1:], strict=True)
        return ", ".join([self.adjacency, *(name for name, is_set in options if is_set)])


def list_variants(data: BenchmarkData) -> list[Variant]:
    variants = [Variant("csr"), Variant("cached csr", False, True)]
    variants += [Variant(adjacency, True, True) for adjacency in ("cached csr", "edge_index")]
    if not isinstance(data.features.columns.values, np.ndarray):
        variants.append(Variant("cached csr", True, True, True))
    return variants


@torch.library.custom_op("peer::multiply_csr", mutates_args=())
def multiply_csr(h: Tensor, name: str, is_transposed: bool) -> Tensor:
    """cuSPARSE's product as an operator, since torch.compile cannot trace a sparse tensor."""
    return (_matrices[name][is_transposed] @ h).contiguous()


multiply_csr.register_fake(
    lambda h, name, is_transposed: h.new_empty(_matrices[name][is_transposed].shape[0], h.shape[1])
)
multiply_csr.register_autograd(
    lambda ctx, gradient: (multiply_csr(gradient, ctx.name, True), None, None),
    setup_context=lambda ctx, inputs, output: setattr(ctx, "name", inputs[1]),
)


def store_matrix(name: str, matrix: Tensor) -> None:
    _matrices[name] = tuple(
        torch.sparse_csr_tensor(m.crow_indices().int(), m.col_indices().int(), m.values(), m.shape)
        for m in (matrix, matrix.t().to_sparse_csr())
    )


class Network(nn.Module):
    def __init__(self, data: BenchmarkData, params: Params, variant: Variant) -> None:
        super().__init__()
        widths = (
            data.features.columns.values.shape[1],
            params.model.hidden,
            data.dataset.task.output_width,
        )
        self.first, self.last = (GCNConv(*widths[i : i + 2], normalize=False) for i in (0, 1))
        self.rate, self.variant, self.x = params.model.dropout, variant, None
        if variant.has_csr_features:
            store_matrix("features", to_tensor(data.features.columns.values).cuda())
        else:
            self.x = torch.from_numpy(to_dense(data.features.columns.values)).cuda()
        # Normalised once, as with cached=True.
        csr = to_tensor(data.dataset.graph.adjacency).cuda()
        targets = torch.repeat_interleave(csr.crow_indices().diff())
        self.edges = gcn_norm(
            torch.stack([csr.col_indices(), targets]), csr.values(), len(data.dataset)
        )
        if variant.adjacency != "edge_index":
            coo = torch.sparse_coo_tensor(self.edges[0].flip(0), self.edges[1], csr.shape)
            self.edges = (coo.coalesce().to_sparse_csr(),)
        if variant.adjacency == "cached csr":
            store_matrix("adjacency", self.edges[0])
            self.edges = ()

    def convolve(self, layer: GCNConv, h: Tensor | None) -> Tensor:
        if self.edges:
            return layer(h, *self.edges)
        h = multiply_csr(layer.lin.weight.t(), "features", False) if h is None else layer.lin(h)
        return multiply_csr(h, "adjacency", False) + layer.bias

    def forward(self, is_training: bool) -> Tensor:
        h = self.convolve(self.first, self.x).relu()
        return self.convolve(self.last, functional.dropout(h, self.rate, is_training))


def compute_loss(network: Network, nodes: Tensor, labels: Tensor) -> Tensor:
    return functional.cross_entropy(network(True).index_select(0, nodes), labels[nodes])


@torch.no_grad()
def keep_best_weights(network, nodes, labels, metric, best, best_weights) -> None:
    """On the device. The score decides, and then the loss."""
    outputs, labels = network(False).index_select(0, nodes).log_softmax(1), labels[nodes]
    if metric == "roc_auc":
        scores = outputs[:, 1].clone()
        negatives = scores.where(labels == 0, torch.inf).sort().values
        ranks = sum(torch.searchsorted(negatives, scores, side=side) for side in ("left", "right"))
        score = (ranks * labels).sum() / (2 * labels.sum() * (1 - labels).sum())
    else:
        score = (outputs.argmax(1) == labels).float().mean()
    loss = functional.nll_loss(outputs, labels)
    is_better = torch.where(score == best[0], loss < best[1], score > best[0])
    best.copy_(torch.where(is_better, torch.stack([score, loss]), best))
    for weight, best_weight in zip(network.parameters(), best_weights, strict=True):
        best_weight.copy_(torch.where(is_better, weight, best_weight))


def train_peer(data: BenchmarkData, params: Params, variant: Variant) -> list[float]:
    """Each run's test score, after max_epochs. All runs share one network and one CUDA graph."""
    network, settings = Network(data, params, variant).cuda(), params.train
    labels, best = torch.as_tensor(data.dataset.labels).long().cuda(), torch.zeros(2, device="cuda")
    train_nodes, val_nodes = (
        torch.as_tensor(data.dataset.get_nodes(s, PRIMARY_SPLIT)).cuda() for s in (TRAIN, VAL)
    )
    best_weights = [weight.detach().clone() for weight in network.parameters()]
    options = {"weight_decay": settings.weight_decay, "fused": True, "capturable": True}
    optimizer = torch.optim.Adam(network.parameters(), settings.lr, **options)
    loss_function, validate = (
        torch.compile(function, dynamic=False) if variant.is_compiled else function
        for function in (compute_loss, keep_best_weights)
    )

    def run_epoch() -> None:
        optimizer.zero_grad()
        loss_function(network, train_nodes, labels).backward()
        optimizer.step()
        validate(network, val_nodes, labels, data.dataset.task.metric_name, best, best_weights)

    run_epoch = capture_function(run_epoch) if variant.is_captured else run_epoch
    scores = []
    for run in plan_runs(params.runs, len(data.dataset.splits)):
        torch.cuda.manual_seed(run.seed)
        for layer in network.children():
            layer.reset_parameters()
        for value in (best, *(v for state in optimizer.state.values() for v in state.values())):
            value.zero_()
        for nodes, subset in ((train_nodes, TRAIN), (val_nodes, VAL)):
            nodes.copy_(torch.as_tensor(data.dataset.get_nodes(subset, run.split)))
        for _ in range(settings.max_epochs):
            run_epoch()
        with torch.no_grad():
            torch._foreach_copy_(list(network.parameters()), best_weights)
            probabilities = network(False).softmax(1).cpu().numpy()
        test_nodes = data.dataset.get_nodes(TEST, run.split)
        scores.append(
            data.dataset.task.metric.compute(
                data.dataset.labels[test_nodes], probabilities[test_nodes]
            )
        )
    _matrices.clear()
    return scores


def capture_function(function):
    stream, cuda_graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        for _ in range(WARM_UP_EPOCHS):
            function()
    with torch.cuda.graph(cuda_graph, stream=stream):
        function()
    return cuda_graph.replay

"""Tuned PyG: cached normalisation, a CSR adjacency, CSR features where sparse, fused Adam."""

import warnings

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torch.nn import functional

from benchmarks.graphs import BenchmarkData
from benchmarks.peer_models import NEED_DENSE_FEATURES, NEED_EDGE_INDEX, make_peer_model
from nodewise.config.schema import Params
from nodewise.data.dataset import TEST, TRAIN, VAL
from nodewise.data.matrices import Matrix
from nodewise.data.predictions import Run
from nodewise.features.adjacency import add_self_loops
from nodewise.nn.torch_settings import use_cpu_settings

warnings.filterwarnings("ignore", "Sparse")


def to_tensor(matrix: Matrix) -> Tensor:
    if isinstance(matrix, np.ndarray):
        return torch.from_numpy(matrix)
    parts = matrix.indptr.astype(np.int64), matrix.indices.astype(np.int64), matrix.data
    return torch.sparse_csr_tensor(*parts, matrix.shape)


class TunedPyg:
    def __init__(
        self, data: BenchmarkData, params: Params, thread_count: int, is_dense: bool
    ) -> None:
        self.data, self.params, self.thread_count = data, params, thread_count
        is_sparse = sparse.issparse(data.features.columns.values)
        is_dense = is_dense or params.model.name in NEED_DENSE_FEATURES
        self.x = (
            data.features.columns.values.toarray()
            if is_dense and is_sparse
            else data.features.columns.values
        )

    def make_edges(self) -> Tensor:
        name, adjacency = self.params.model.name, self.data.dataset.graph.adjacency
        if name not in NEED_EDGE_INDEX:
            return to_tensor(adjacency)
        targets, sources = (
            (add_self_loops(adjacency) if name == "gat" else adjacency).tocoo().coords
        )
        return torch.tensor(np.stack([sources, targets])).long()

    def __call__(self, run: Run) -> float:
        """Train for max_epochs, and return the test score of the best epoch on validation."""
        data, settings, score = self.data, self.params.train, self.data.dataset.task.metric.compute
        with use_cpu_settings(self.thread_count):
            x, adjacency, y = (
                to_tensor(self.x),
                self.make_edges(),
                torch.tensor(data.dataset.labels).long(),
            )
            train, val, test = (
                torch.tensor(data.dataset.get_nodes(s, run.split)) for s in (TRAIN, VAL, TEST)
            )
            torch.manual_seed(run.seed)
            model = make_peer_model(
                self.params.model.name, *x.shape, data.dataset.task.output_width
            )
            optimizer = torch.optim.Adam(
                model.parameters(), settings.lr, weight_decay=settings.weight_decay, fused=True
            )
            best, best_state = (-1.0, 0.0), {}
            for _ in range(settings.max_epochs):
                optimizer.zero_grad()
                functional.cross_entropy(model.train()(x, adjacency)[train], y[train]).backward()
                optimizer.step()
                with torch.no_grad():
                    outputs = model.eval()(x, adjacency)[val].log_softmax(1)
                loss = functional.nll_loss(outputs, y[val]).item()
                rank = score(y[val].numpy(), outputs.numpy()), -loss
                if rank > best:
                    best, best_state = rank, {k: v.clone() for k, v in model.state_dict().items()}
            model.load_state_dict(best_state)
            with torch.no_grad():
                return score(y[test].numpy(), model(x, adjacency)[test].log_softmax(1).numpy())

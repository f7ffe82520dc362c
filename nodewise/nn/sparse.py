"""A CSR matrix whose product with a dense matrix has a fast forward and backward pass."""

from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from nodewise.data.matrices import Matrix
from nodewise.nn.cuda import load_kernels
from nodewise.nn.cuda.segments import ProductPlan, plan_product
from nodewise.nn.run_axis import is_batched, over_runs, select_rows


class SparsityPattern:
    """CSR column indices and row offsets, shared by matrices that differ only in their values."""

    def __init__(self, columns: Tensor, offsets: Tensor, shape: tuple[int, int]) -> None:
        self.columns, self.offsets, self.shape = columns, offsets, shape

    @classmethod
    def from_scipy(cls, matrix: sparse.csr_array, device: torch.device) -> "SparsityPattern":
        arrays = matrix.indices, matrix.indptr
        columns, offsets = (torch.as_tensor(array, device=device) for array in arrays)
        return cls(columns, offsets, matrix.shape)

    @cached_property
    def transposed(self) -> tuple["SparsityPattern", Tensor]:
        """The transpose's pattern, and the index in this pattern of each of its entries."""
        if self.columns.is_cuda:
            return self._transpose_by_sorting()
        columns, offsets = self.columns.numpy(), self.offsets.numpy()
        entry_indices = np.arange(len(columns), dtype=columns.dtype)
        transpose = sparse.csr_array((entry_indices, columns, offsets), self.shape).T.tocsr()
        pattern = SparsityPattern.from_scipy(transpose, self.columns.device)
        return pattern, torch.from_numpy(transpose.data)

    def _transpose_by_sorting(self) -> tuple["SparsityPattern", Tensor]:
        (row_count, column_count), dtype = self.shape, self.columns.dtype
        sorted_columns, order = self.columns.sort(stable=True)
        bounds = torch.arange(column_count + 1, dtype=dtype, device=order.device)
        offsets, order = torch.searchsorted(sorted_columns, bounds).to(dtype), order.to(dtype)
        rows = torch.searchsorted(self.offsets[1:], order, right=True).to(dtype)
        return SparsityPattern(rows, offsets, (column_count, row_count)), order

    @cached_property
    def _product_plan(self) -> ProductPlan:
        return plan_product(self.offsets, len(self.columns))

    def multiply(self, values: Tensor, dense: Tensor) -> Tensor:
        """The product of the matrix that has `values` with `dense`, without autograd.

        `values` may be entries by runs. Each run then multiplies its slice of `dense`'s columns.
        """
        dense = dense.detach().contiguous()
        if dense.is_cuda and (kernels := load_kernels()):
            plan = self._product_plan
            return kernels.multiply_sparse(plan, self.columns, values.contiguous(), dense)
        if values.dim() == 2:
            slices = dense.tensor_split(values.shape[1], 1)
            return torch.cat(list(map(self.multiply, values.t().contiguous(), slices)), 1)
        # A weighted sum of rows: embedding_bag is torch's fastest CSR product on a CPU.
        arguments = dense, self.columns, self.offsets
        return torch.embedding_bag(*arguments, False, 0, False, values, True)[0]


class SparseMatrix:
    """`matrix @ dense` is differentiable in `dense`, and supports `torch.vmap`."""

    def __init__(self, pattern: SparsityPattern, values: Tensor) -> None:
        self.pattern, self.values, self.shape = pattern, values, pattern.shape

    @classmethod
    def from_scipy(cls, matrix: sparse.csr_array, device: torch.device) -> "SparseMatrix":
        return cls(
            SparsityPattern.from_scipy(matrix, device), torch.as_tensor(matrix.data, device=device)
        )

    @cached_property
    def transposed(self) -> "SparseMatrix":
        pattern, order = self.pattern.transposed
        return SparseMatrix(pattern, self.values.index_select(0, order))

    def __matmul__(self, dense: Tensor) -> Tensor:
        if is_batched(dense) or is_batched(self.values):
            return _multiply_runs(self, self.values, dense)
        if dense.requires_grad and torch.is_grad_enabled():
            return _SparseProduct.apply(dense, self)
        return self.pattern.multiply(self.values, dense)


@over_runs
def _multiply_runs(matrix: SparseMatrix, values: Tensor, dense: Tensor) -> Tensor:
    if is_batched(matrix.values):
        matrix, dense = SparseMatrix(matrix.pattern, values), dense.expand(-1, values.shape[1], -1)
    return (matrix @ dense.flatten(1)).unflatten(1, dense.shape[1:])


class _SparseProduct(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, dense: Tensor, matrix: SparseMatrix) -> Tensor:
        ctx.matrix = matrix
        return matrix.pattern.multiply(matrix.values, dense)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return ctx.matrix.transposed @ gradient, None


class SparseRowSubset(NamedTuple):
    """`matrix[indices]` as a left operand. Rows are selected after the product, which is dense."""

    matrix: SparseMatrix
    indices: Tensor

    def __matmul__(self, dense: Tensor) -> Tensor:
        return select_rows(self.matrix @ dense, self.indices)


TorchMatrix: TypeAlias = Tensor | SparseMatrix


def propagate_features(adjacency: sparse.csr_array, features: np.ndarray) -> np.ndarray:
    """`adjacency @ features`, computed on torch's default device."""
    device = torch.get_default_device()
    if device.type == "cpu":
        return adjacency @ features
    product = SparseMatrix.from_scipy(adjacency, device) @ torch.as_tensor(features, device=device)
    return product.cpu().numpy()


def to_torch(matrix: Matrix, device: torch.device) -> TorchMatrix:
    if isinstance(matrix, np.ndarray):
        return torch.as_tensor(matrix, device=device)
    return SparseMatrix.from_scipy(matrix, device)

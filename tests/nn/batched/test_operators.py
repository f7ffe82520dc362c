"""The operators of a batch against dense formulas, on the CPU and on a GPU where there is one."""

import numpy as np
import pytest
import torch
from scipy import sparse

from nodewise.data.matrices import as_csr
from nodewise.nn.batched.masks import MaskStream
from nodewise.nn.cuda.segments import plan_product
from nodewise.nn.dense import multiply_rows
from nodewise.nn.sparse import SparseMatrix


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    if request.param == "cuda" and not torch.cuda.is_available():
        pytest.skip("needs a CUDA device")
    torch.manual_seed(0)
    return torch.device(request.param)


def make_matrix_with_hubs():
    matrix = sparse.random_array((300, 1500), density=0.01, rng=0).tolil()
    matrix[3, :], matrix[9, :33], matrix[:, 4], matrix[5, :], matrix[:, -1] = 0.1, 2, -1, 0, 0
    return as_csr(matrix)


def assert_values_and_gradients_close(actual, expected, inputs):
    direction = torch.randn_like(actual)
    gradients = (torch.autograd.grad(each, inputs, direction) for each in (actual, expected))
    for first, second in [(actual, expected), *zip(*gradients, strict=True)]:
        torch.testing.assert_close(first.double(), second.double(), atol=2e-4, rtol=1e-4)


@pytest.mark.parametrize(("run_count", "width"), [(1, 1), (3, 7), (10, 2), (4, 64)])
@pytest.mark.parametrize("has_run_values", [False, True])
def test_sparse_product_equals_the_dense_one(device, run_count, width, has_run_values):
    csr = make_matrix_with_hubs()
    matrix = SparseMatrix.from_scipy(csr, device)
    values = matrix.values.expand(run_count, -1)
    dense = torch.randn(run_count, 1500, width, device=device, requires_grad=True)
    if has_run_values:
        values = values * torch.rand_like(values)
        actual = torch.vmap(lambda v, h: SparseMatrix(matrix.pattern, v) @ h)(values, dense)
    else:
        actual = torch.vmap(lambda h: matrix @ h)(dense)
    matrices = torch.zeros(run_count, *csr.shape, dtype=torch.float64, device=device)
    rows, columns = (torch.as_tensor(each) for each in csr.tocoo().coords)
    matrices[:, rows, columns] = values.double()
    assert_values_and_gradients_close(actual, matrices @ dense.double(), [dense])


@pytest.mark.parametrize("row_count", [5, 512, 1003])
@pytest.mark.parametrize("is_shared", [False, True])
def test_dense_product_equals_matmul(device, row_count, is_shared):
    h = torch.randn(*[3] * (not is_shared), row_count, 6, device=device, requires_grad=True)
    weight = torch.randn(3, 6, 4, device=device, requires_grad=True)
    actual = torch.vmap(multiply_rows, (None if is_shared else 0, 0))(h, weight)
    assert_values_and_gradients_close(actual, h.double() @ weight.double(), [h, weight])


def test_transpose_by_sorting_equals_scipys():
    csr = make_matrix_with_hubs()
    transpose, order = SparseMatrix.from_scipy(
        csr, torch.device("cpu")
    ).pattern._transpose_by_sorting()
    expected = csr.T.tocsr()
    assert np.array_equal(transpose.columns, expected.indices)
    assert np.array_equal(transpose.offsets, expected.indptr)
    assert np.array_equal(csr.data[order], expected.data)


def test_product_plan_sums_every_entry_once_in_bounded_segments():
    csr = make_matrix_with_hubs()
    plan = plan_product(torch.as_tensor(csr.indptr), csr.nnz)
    sums = np.full(300 + plan.partial_count, np.nan)
    for segments, source in ((plan.entry_segments, csr.data), (plan.partial_segments, sums[300:])):
        assert segments.lengths.max() <= 39  # the square root of the longest row
        for start, length, destination in zip(*segments, strict=True):
            sums[destination] = source[start : start + length].sum()
    np.testing.assert_allclose(sums[:300], csr.sum(1), atol=1e-3)


def apply_dropout(stream, rows, rate):
    def apply_to_run(key, run_rows):
        stream.batched_key = key
        return stream.apply_dropout(run_rows, rate)

    return torch.vmap(apply_to_run)(stream.keys, rows)


def test_masks_have_the_rate_and_are_uncorrelated_across_runs_steps_and_layers(device):
    stream, ones, masks = MaskStream([1, 2, 3], device), torch.ones(3, 2000, 20, device=device), []
    for _ in range(2):
        stream.start_step()
        masks += [apply_dropout(stream, ones, 0.3) for _ in range(2)]
    samples = torch.cat(masks).cpu().numpy()
    np.testing.assert_allclose(np.unique(samples), [0, 1 / 0.7], atol=1e-4)
    np.testing.assert_allclose((samples == 0).mean((1, 2)), 0.3, atol=0.01)  # 4 standard errors
    shifted = [np.roll(samples[:1], 1, axis) for axis in (1, 2)]
    correlations = np.corrcoef(np.concatenate([samples, *shifted]).reshape(14, -1))
    np.testing.assert_allclose(correlations, np.eye(14), atol=0.02)


@pytest.mark.parametrize("shape", [(501,), (70, 7), (33, 2, 40)])
def test_a_mask_and_its_gradient_depend_on_the_seed_alone(device, shape):
    rows = torch.randn(3, *shape, device=device, requires_grad=True)
    actual = apply_dropout(MaskStream([1, 2, 3], device), rows, 0.5)
    streams = (MaskStream([seed], torch.device("cpu")) for seed in (1, 2, 3))
    masks = torch.cat([apply_dropout(stream, torch.ones(1, *shape), 0.5) for stream in streams])
    assert_values_and_gradients_close(actual, rows * masks.to(device), [rows])

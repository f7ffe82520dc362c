import pytest
import torch
from scipy import sparse

from nodewise.data.matrices import as_csr
from nodewise.nn.devices import CPU
from nodewise.nn.dropout import Dropout
from nodewise.nn.sparse import SparseMatrix
from tests.nn.helpers import assert_all_close, compute_with_gradients


@pytest.mark.parametrize("rate", [0.1, 0.5, 0.6, 0.75])
def test_dropout_has_the_requested_rate_and_preserves_the_mean(rate):
    torch.manual_seed(0)
    dropout, ones = Dropout(rate), torch.ones(1000, 301)
    dropped = dropout(ones)
    assert (dropped == 0).float().mean() == pytest.approx(rate, abs=0.004)
    assert dropped.max() == pytest.approx(1 / (1 - rate), rel=1e-4)
    assert not torch.equal(dropped, dropout(ones))
    assert dropout.eval()(ones) is ones


def test_gradient_through_sparse_dropout_equals_the_dense_gradient():
    matrix = as_csr(sparse.random_array((30, 20), density=0.2, rng=0))
    dropped = Dropout(0.5)(SparseMatrix.from_scipy(matrix, CPU))
    reference = sparse.csr_array((dropped.values, matrix.indices, matrix.indptr), matrix.shape)
    weight = torch.randn(20, 3, requires_grad=True)
    assert_all_close(
        compute_with_gradients(dropped @ weight, [weight]),
        compute_with_gradients(torch.tensor(reference.toarray()) @ weight, [weight]),
    )

from types import SimpleNamespace

import pytest
import torch

from nodewise.nn.dense import MIN_ONEDNN_ROWS, has_onednn_product, multiply_rows


@pytest.fixture(params=["onednn", "fallback"])
def uses_onednn(request, monkeypatch):
    if request.param == "fallback":
        monkeypatch.setattr(torch.ops, "mkldnn", SimpleNamespace())
    has_onednn_product.cache_clear()
    yield request.param == "onednn" and torch.backends.mkldnn.is_available()
    has_onednn_product.cache_clear()


@pytest.mark.parametrize(("input_width", "output_width"), [(5, 9), (9, 5)])
def test_product_and_gradients_equal_matmul(input_width, output_width, uses_onednn):
    torch.manual_seed(0)
    h = torch.randn(MIN_ONEDNN_ROWS, input_width, requires_grad=True)
    weight = torch.randn(input_width, output_width, requires_grad=True)
    output_gradient = torch.randn(output_width, MIN_ONEDNN_ROWS).t()
    actual, expected = multiply_rows(h, weight), h @ weight
    assert ("Onednn" in actual.grad_fn.name()) == uses_onednn
    torch.testing.assert_close(actual, expected)
    gradients = (torch.autograd.grad(y, (h, weight), output_gradient) for y in (actual, expected))
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-5)

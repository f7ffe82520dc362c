import pytest
import torch

from nodewise.nn.adam import Adam
from nodewise.nn.replay import make_replaying_function


@pytest.fixture(autouse=True, params=["fused", "fallback"])
def has_fused_kernel(request, monkeypatch):
    if request.param == "fallback":
        monkeypatch.delattr(torch, "_fused_adam_")
        monkeypatch.delattr(torch, "_fused_adamw_")
    return request.param == "fused"


def test_parameter_without_gradient_is_unchanged():
    used, unused = torch.ones(3, requires_grad=True), torch.ones(3, requires_grad=True)
    optimizer = Adam([used, unused], lr=0.1, weight_decay=0.5)
    used.sum().backward()
    with torch.no_grad():
        optimizer.step()
    assert used.tolist() == pytest.approx([0.9] * 3)
    assert unused.tolist() == [1, 1, 1]


@pytest.mark.parametrize("replay", [False, True])
@pytest.mark.parametrize(
    ("kind", "reference_class"), [("adam", torch.optim.Adam), ("adamw", torch.optim.AdamW)]
)
def test_steps_equal_torch_optim(kind, reference_class, replay, has_fused_kernel):
    torch.manual_seed(0)
    actual = torch.randn(5, 4, requires_grad=True)
    expected = actual.detach().clone().requires_grad_()
    optimizer = Adam([actual], lr=0.05, weight_decay=0.3, kind=kind)
    reference = reference_class([expected], lr=0.05, weight_decay=0.3)
    assert (optimizer.fused_kernel is not None) == has_fused_kernel

    def train_step():
        actual.sin().sum().backward()
        with torch.no_grad():
            optimizer.step()

    run_step = make_replaying_function(train_step) if replay else train_step
    for _ in range(20):
        run_step()
        reference.zero_grad()
        expected.sin().sum().backward()
        reference.step()
        torch.testing.assert_close(actual, expected)

import pytest
import torch

from nodewise.nn.copying import copy_tensors


@pytest.mark.parametrize("has_private_kernel", [True, False])
def test_tensors_of_mixed_types_are_copied(has_private_kernel, monkeypatch):
    if not has_private_kernel:
        monkeypatch.delattr(torch, "_foreach_copy_")
    sources = [torch.tensor([[1.5, 2.5]]), torch.tensor(7)]
    destinations = [torch.zeros_like(source) for source in sources]
    copy_tensors(destinations, sources)
    assert [destination.tolist() for destination in destinations] == [[[1.5, 2.5]], 7]

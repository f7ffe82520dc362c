import sys
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from nodewise.nn.replay import draw_random_tensor, make_replaying_function


@pytest.mark.parametrize("missing_api", [None, "dispatch mode", "operators", "operator internals"])
def test_results_are_equal_with_and_without_the_private_api(missing_api, monkeypatch):
    if missing_api:
        monkeypatch.delitem(sys.modules, "nodewise.nn.recorder", raising=False)
    if missing_api == "dispatch mode":
        monkeypatch.setitem(sys.modules, "torch.utils._python_dispatch", None)
    elif missing_api == "operators":
        monkeypatch.setattr(torch.ops, "aten", SimpleNamespace())
    elif missing_api == "operator internals":
        monkeypatch.delattr(torch.ops.aten._to_copy.default, "_op")
    total, generator, python_calls = torch.zeros(2), np.random.default_rng(0), []

    def accumulate_draw():
        python_calls.append(None)
        return total.add_(draw_random_tensor(lambda: generator.random(2, np.float32))) * 2

    run_step = make_replaying_function(accumulate_draw)
    actual = [run_step().tolist() for _ in range(4)]
    assert actual == (2 * np.random.default_rng(0).random((4, 2), np.float32).cumsum(0)).tolist()
    assert len(python_calls) == (4 if missing_api else 1)

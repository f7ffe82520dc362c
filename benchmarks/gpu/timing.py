"""Timed calls on a GPU."""

import time

import torch

from nodewise.config.schema import Params


def make_params(epoch_count: int, run_count: int = 10, model_name: str = "gcn") -> Params:
    """Without early stopping, so that every side trains for `epoch_count` epochs."""
    schedule = {"max_epochs": epoch_count, "patience": epoch_count, "device": "cuda"}
    return Params(runs={"count": run_count}, model={"name": model_name}, train=schedule)


def time_call(function, *arguments):
    """Seconds, and the result."""
    torch.cuda.synchronize()
    start = time.perf_counter()
    result = function(*arguments)
    torch.cuda.synchronize()
    return time.perf_counter() - start, result

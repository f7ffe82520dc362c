"""Each network's time and memory on the GPU: `python -m benchmarks.gpu.models [GRAPH...]`."""

import sys

import numpy as np
import torch

from benchmarks.gpu.timing import make_params, time_call
from benchmarks.graphs import prepare_graph
from nodewise.config.models import ESTIMATOR_CLASSES
from nodewise.estimators import make_estimator
from nodewise.nn.devices import BATCHED_MODELS, count_runs_per_batch
from nodewise.nn.memory_estimation import estimate_gpu_bytes

EPOCH_COUNT, RUN_COUNT = 50, 10


def measure_model(data, name: str) -> str:
    params = make_params(EPOCH_COUNT, RUN_COUNT, name)
    estimator = make_estimator(params)
    sizes = estimator.measure_sizes(data.dataset.graph, data.features, data.dataset.task)
    batch_runs = min(RUN_COUNT, count_runs_per_batch(estimator.network_class, sizes, params))
    if batch_runs < RUN_COUNT:
        return f"only {batch_runs} runs fit"
    torch.cuda.empty_cache()
    torch.cuda.reset_peak_memory_stats()
    first = data.train(params)
    peak_bytes = torch.cuda.max_memory_reserved()
    seconds, second = time_call(data.train, params)
    assert np.array_equal(first.outputs, second.outputs), f"{name} does not repeat"
    alone = data.train(params.with_values({"runs.count": 1}))
    difference = abs(alone.outputs[0] - first.outputs[0]).max()
    shared_bytes, run_bytes = estimate_gpu_bytes(estimator.network_class, sizes, params)
    return (
        f"{seconds:.2f} | {np.mean(data.list_test_scores(first)):.3f} | {difference:.0e} | "
        f"{(shared_bytes + RUN_COUNT * run_bytes) / 1e9:.2f} | {peak_bytes / 1e9:.2f}"
    )


def main() -> None:
    print("| graph | model | s | test score | difference from a run alone |", end="")
    print(" estimate, GB | peak, GB |\n" + "|---" * 7 + "|")
    for graph_name in sys.argv[1:] or ["tolokers"]:
        data = prepare_graph(graph_name)
        for name in filter(BATCHED_MODELS.__contains__, ESTIMATOR_CLASSES):
            print(f"| {graph_name} | {name} | {measure_model(data, name)} |", flush=True)


if __name__ == "__main__":
    main()

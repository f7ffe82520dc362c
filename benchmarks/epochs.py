"""An epoch of the default GCN over ten seeds, beside tuned PyG: `python -m benchmarks.epochs`.

Each side runs in a process of its own, for the same number of epochs. The clock covers everything
from the prepared graph to the test predictions, and no imports. The sides take turns, and each
figure is a median over the rounds.
"""

import argparse
import multiprocessing
import re
import time
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

import numpy as np
from joblib import cpu_count

from benchmarks.graphs import BenchmarkData, prepare_graph
from nodewise.config.schema import Params
from nodewise.data.predictions import plan_runs
from nodewise.runtime.allocator import retain_freed_memory
from nodewise.runtime.workers import ResourceRequirements, run_jobs

EPOCH_COUNTS = dict.fromkeys(("cora", "citeseer", "karate", "texas", "actor"), 100)
EPOCH_COUNTS |= {"coauthor-cs": 30, "amazon-photo": 50, "tolokers": 30, "large": 15}


class Timing(NamedTuple):
    milliseconds: float  # for one epoch of one run
    score: float
    gigabytes: float


def time_own_training(data: BenchmarkData, params: Params) -> Timing:
    import_module(f"nodewise.estimators.{params.model.name}")
    start = time.perf_counter()
    predictions = data.train(params)
    seconds = time.perf_counter() - start
    return _make_timing(seconds, data.list_test_scores(predictions), params)


def time_pyg_training(data: BenchmarkData, params: Params, thread_count: int) -> Timing:
    """With one thread, the seeds run concurrently in our own pool."""
    from benchmarks.peers import TunedPyg

    runs = plan_runs(params.runs, len(data.dataset.splits))

    def time_trial(is_dense: bool) -> float:
        peer = TunedPyg(data, params.with_values({"train.max_epochs": 3}), thread_count, is_dense)
        start = time.perf_counter()
        peer(runs[0])
        return time.perf_counter() - start

    time_trial(False)  # takes the lazy imports
    is_dense = isinstance(data.features.columns.values, np.ndarray)
    is_dense = is_dense or time_trial(True) < time_trial(False)
    peer, start = TunedPyg(data, params, thread_count, is_dense), time.perf_counter()
    scores = list(run_jobs(peer, runs, ResourceRequirements(thread_count)))
    return _make_timing(time.perf_counter() - start, scores, params)


def _make_timing(seconds: float, scores: list[float], params: Params) -> Timing:
    # Not getrusage, which starts from the parent's peak.
    kilobytes = int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])
    milliseconds = 1000 * seconds / len(scores) / params.train.max_epochs
    return Timing(milliseconds, np.mean(scores), kilobytes / 2**20)


def run_in_new_process(function, *arguments):
    """With the allocator setting that our train stage uses, for both sides."""
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, context, retain_freed_memory) as pool:
        return pool.submit(function, *arguments).result()


def measure_graph(name: str, round_count: int) -> str:
    schedule = {"max_epochs": EPOCH_COUNTS[name], "patience": EPOCH_COUNTS[name], "device": "cpu"}
    arguments = prepare_graph(name), Params(train=schedule)
    calls = [(time_own_training, *arguments)]
    calls += [(time_pyg_training, *arguments, thread_count) for thread_count in (cpu_count(), 1)]
    rounds = np.array([[run_in_new_process(*call) for call in calls] for _ in range(round_count)])
    own, peer, pooled = (Timing(*medians) for medians in np.median(rounds, 0))
    _, peer_ratio, pooled_ratio = np.median(rounds[:, :, 0] / rounds[:, :1, 0], 0)
    return (
        f"| {name} | {own.milliseconds:.3g} | {peer.milliseconds:.3g} | {peer_ratio:.1f}x | "
        f"{pooled.milliseconds:.3g} | {pooled_ratio:.1f}x | {own.score:.3f}, {peer.score:.3f} | "
        f"{own.gigabytes:.2f}, {peer.gigabytes:.2f} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graphs", nargs="*", default=list(EPOCH_COUNTS))
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    print("| graph | ours, ms | tuned PyG, ms | ratio | PyG in our pool, ms | ratio |", end="")
    print(" test scores | peak GB |\n" + "|---" * 8 + "|")
    for name in arguments.graphs:
        print(measure_graph(name, arguments.rounds), flush=True)


if __name__ == "__main__":
    main()

"""Ten runs of the default GCN beside PyG at its best: `python -m benchmarks.gpu.epochs [GRAPH...]`.

Each graph has a process. They load and compile concurrently, and then take turns to be timed.
"""

import argparse
import multiprocessing
import sys
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import torch

from benchmarks.gpu.peer import list_variants, train_peer
from benchmarks.gpu.timing import make_params, time_call
from benchmarks.graphs import prepare_graph

EPOCH_COUNTS = {"cora": 200, "tolokers": 200, "large": 200, "huge": 30}
RUN_COUNT = 10


def time_variant(data, variant, epoch_count: int) -> float:
    """Seconds for one run, or infinity if it does not fit the GPU."""
    try:
        return time_call(train_peer, data, make_params(epoch_count, 1), variant)[0]
    except torch.OutOfMemoryError:
        return np.inf
    finally:
        torch.cuda.empty_cache()


def measure_graph(name: str, round_count: int, barrier, lock) -> None:
    epoch_count = EPOCH_COUNTS.get(name, 200)
    try:
        data = prepare_graph(name)
        variants = [each for each in list_variants(data) if time_variant(data, each, 1) < np.inf]
        data.train(make_params(2))
        torch.cuda.empty_cache()
    finally:
        barrier.wait()
    with lock:
        trials = {variant: time_variant(data, variant, epoch_count) for variant in variants}
        print(name, {str(v): round(seconds, 3) for v, seconds in trials.items()}, file=sys.stderr)
        variant, params, rounds = min(trials, key=trials.get), make_params(epoch_count), []
        for _ in range(round_count):
            own_seconds, predictions = time_call(data.train, params)
            torch.cuda.empty_cache()
            peer_seconds, peer_scores = time_call(train_peer, data, params, variant)
            own_setup = time_call(data.train, make_params(2))[0]
            torch.cuda.empty_cache()
            peer_setup = time_call(train_peer, data, make_params(2), variant)[0]
            totals = np.array([own_seconds, peer_seconds])
            epochs = 1000 * (totals - [own_setup, peer_setup]) / (epoch_count - 2) / RUN_COUNT
            rounds.append([*totals, totals[1] / totals[0], *epochs, epochs[1] / epochs[0]])
        torch.cuda.empty_cache()
        figures = "{:.3g} | {:.3g} | {:.1f}x | {:.3g} | {:.3g} | {:.1f}x"
        scores = f"{np.mean(data.list_test_scores(predictions)):.3f}, {np.mean(peer_scores):.3f}"
        cells = name, epoch_count, figures.format(*np.median(rounds, 0)), scores, variant
        print("|", " | ".join(map(str, cells)), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graphs", nargs="*", default=list(EPOCH_COUNTS))
    parser.add_argument("--rounds", type=int, default=3)
    arguments, context = parser.parse_args(), multiprocessing.get_context("spawn")
    print(
        "| graph | epochs | ours, s | PyG, s | ratio | our epoch, ms | PyG's, ms | ratio |", end=""
    )
    print(" test scores | PyG's fastest variant |\n" + "|---" * 10 + "|", flush=True)
    names = arguments.graphs
    with context.Manager() as manager, ProcessPoolExecutor(len(names), context) as pool:
        shared = arguments.rounds, manager.Barrier(len(names)), manager.Lock()
        for future in [pool.submit(measure_graph, name, *shared) for name in names]:
            future.result()


if __name__ == "__main__":
    main()

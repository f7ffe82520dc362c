"""The train stage from a new process, by device: `python -m benchmarks.gpu.stage [GRAPH...]`.

It includes the imports and CUDA's start-up. Triton's kernels are compiled beforehand.
"""

import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.graphs import prepare_graph
from benchmarks.project import Project
from nodewise import paths
from nodewise.data.predictions import Predictions
from nodewise.pipeline.storage import save_dataset, save_matrix

ROUND_COUNT = 3


def time_stage(project: Project, device: str) -> float:
    project.set({"train.device": device})
    start = time.perf_counter()
    project.run("python", "-m", "stages.train")
    return time.perf_counter() - start


def measure_graph(name: str, project: Project) -> str:
    data, seconds, scores = prepare_graph(name), {"cpu": [], "cuda": []}, {}
    features = data.features
    save_dataset(project.path / paths.PREPARED, data.dataset, features.columns)
    save_matrix(project.path / paths.STRUCTURE_FEATURES, features.structure)
    save_matrix(project.path / paths.NORMALIZED_ADJACENCY, features.normalized_adjacency)
    save_matrix(project.path / paths.MODEL_WALKS, features.walks)
    first_seconds = time_stage(project, "cuda")
    for device in [*seconds] * ROUND_COUNT:
        seconds[device].append(time_stage(project, device))
        predictions = Predictions.load(project.path / paths.MODEL_PREDICTIONS)
        scores[device] = np.mean(data.list_test_scores(predictions))
    return (
        f"| {name} | {median(seconds['cpu']):.1f} | {median(seconds['cuda']):.1f} | "
        f"{first_seconds:.1f} | "
        f"{scores['cpu']:.3f}, {scores['cuda']:.3f} |"
    )


def main() -> None:
    print("| graph | CPU, s | GPU, s | GPU's first call, s | test scores |")
    print("|---" * 5 + "|")
    with tempfile.TemporaryDirectory() as directory:
        project = Project.create(Path(directory))
        for name in sys.argv[1:] or ["cora", "tolokers"]:
            print(measure_graph(name, project), flush=True)


if __name__ == "__main__":
    main()

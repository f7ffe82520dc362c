"""Each stage's time and peak memory on a block model: `python -m benchmarks.scale [SHARE...]`.

The whole is 2.4 million nodes, 60 million edges and 100 features, with one run of five epochs for
the model, and the default members.
"""

import sys
import tempfile
from pathlib import Path

from benchmarks.project import Project

BASELINES = ("majority", "logreg", "mlp", "trees", "label_propagation")
STAGES = (
    "download",
    "preprocess",
    "featurize",
    "train",
    *(f"baselines@{name}" for name in BASELINES),
)
STAGES += ("baselines@random_walk", "members", "ablate", "compare", "ensemble", "evaluate", "plot")
EMPTY_STAGES = ("baselines@random_walk", "ablate", "compare")


def measure_stages(share: float) -> dict[str, tuple[float, float]]:
    with tempfile.TemporaryDirectory() as directory:
        project, results = Project.create(Path(directory)), {}
        project.set(
            {
                "data.name": "synthetic",
                "data.synthetic.nodes": round(2_400_000 * share),
                "data.synthetic.degree": 50,
                "data.synthetic.features": 100,
                "data.synthetic.classes": 10,
                "runs.count": 1,
                "train.max_epochs": 5,
            }
        )
        for stage in STAGES:
            results[stage] = project.measure("dvc", "repro", "--single-item", stage)
            print(share, stage, results[stage], file=sys.stderr, flush=True)
        print(project.run("nodewise", "show"), file=sys.stderr)
        project.set({"train.batch_size": 1024, "train.max_epochs": 1})
        results["train, one sampled epoch"] = project.measure("dvc", "repro", "train")
    return results


def main() -> None:
    shares = [float(share) for share in sys.argv[1:]] or [0.01, 0.1, 1]
    results = [measure_stages(share) for share in shares]
    print("| stage |", *(f"{2_400_000 * share:,.0f} nodes: s | GB |" for share in shares))
    print("|---" * (1 + 2 * len(shares)) + "|")
    for stage in results[0]:
        if stage not in EMPTY_STAGES:
            print(f"| {stage} |", *(f"{r[stage][0]:.1f} | {r[stage][1]:.2f} |" for r in results))


if __name__ == "__main__":
    main()

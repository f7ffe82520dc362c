"""The default ensemble with and without a search: `python -m benchmarks.search [GRAPH...]`.

With `--no-search` it runs only the default ensemble.
"""

import json
import sys
import tempfile
from pathlib import Path
from typing import Any

from benchmarks.project import Project
from nodewise import paths

GRAPHS = (
    "texas",
    "wisconsin",
    "cora",
    "citeseer",
    "actor",
    "chameleon-filtered",
    "squirrel-filtered",
    "tolokers",
    "minesweeper",
)


def evaluate_ensemble(project: Project) -> tuple[str, dict[str, Any]]:
    """Run the pipeline, and return the source's metric and the summary's `ensemble` section."""
    project.run("dvc", "repro", "evaluate")
    details, summary = (
        json.loads((project.path / path).read_text()) for path in (paths.DETAILS, paths.SUMMARY)
    )
    return details["metric"], summary["ensemble"]


def main() -> None:
    names = [argument for argument in sys.argv[1:] if argument != "--no-search"]
    print("| graph | metric | default | with the leaders | their weight | minutes of search |")
    print("|---" * 6 + "|")
    for name in names or GRAPHS:
        with tempfile.TemporaryDirectory() as directory:
            project = Project.create(Path(directory))
            project.set({"data.name": name})
            metric, default = evaluate_ensemble(project)
            if "--no-search" in sys.argv:
                interval = default["interval"]
                print(f"| {name} | {metric} | {default[metric]} | {interval} |", flush=True)
                print(name, default["weights"], file=sys.stderr)
                continue
            project.set({"compare.models": ["all"]})
            seconds = project.measure("dvc", "repro", "compare")[0]
            _, tuned = evaluate_ensemble(project)
            print((project.path / paths.LEADERBOARD).read_text(), file=sys.stderr, flush=True)
        weight = sum(value for key, value in tuned["weights"].items() if key.endswith("(tuned)"))
        print(
            f"| {name} | {metric} | {default[metric]} | {tuned[metric]} | {weight:.2f} | "
            f"{seconds / 60:.1f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()

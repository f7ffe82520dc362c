"""Whole commands on Cora, beside a plain PyG script: `python -m benchmarks.commands`."""

import shutil
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.project import ROOT, Project
from nodewise.io.fetch import fetch_file
from nodewise.io.spec import read_spec

REPEAT_COUNT = 3
NO_OP_COMMANDS = ("dvc stage list", "dvc repro", "nodewise --help")
NO_OP_COMMANDS += ("python -m stages.ablate", "python -m stages.compare")


def time_command(project: Project, *command: object) -> float:
    return project.measure(*command)[0]


def time_layer_change(project: Project, *targets: str) -> float:
    """From two layers to three, with nothing in the run cache."""
    project.run("dvc", "repro")
    shutil.rmtree(project.path / ".dvc/cache/runs", ignore_errors=True)
    project.edit("params.yaml", "layers: 2", "layers: 3")
    seconds = time_command(project, "dvc", "repro", *targets)
    project.edit("params.yaml", "layers: 3", "layers: 2")
    return seconds


def prepare_plain_script(directory: Path) -> tuple[object, ...]:
    """The start of its command, with Cora's files copied to `directory`."""
    for file in read_spec(ROOT / "data/sources/cora").files:
        (directory / file.path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(fetch_file(file), directory / file.path)
    return "python", ROOT / "benchmarks/plain_pyg.py", directory / "pyg/Planetoid"


def main() -> None:
    with tempfile.TemporaryDirectory() as directory:
        project = Project.create(Path(directory, "project"))
        project.edit("params.yaml", "name: karate", "name: cora")
        script = (*prepare_plain_script(Path(directory)), 64, 3, 0.5)
        measures = {
            "plain PyG script": lambda: time_command(project, *script),
            "`dvc repro evaluate` after a change": lambda: time_layer_change(project, "evaluate"),
            "`dvc repro` after a change": lambda: time_layer_change(project),
        }
        seconds = {name: median(f() for _ in range(REPEAT_COUNT)) for name, f in measures.items()}
        project.run("dvc", "repro")
        no_op_seconds = {
            c: median(time_command(project, *c.split()) for _ in range(5)) for c in NO_OP_COMMANDS
        }
    print("| command | seconds | the script takes |\n|---|---|---|")
    for name, value in seconds.items():
        print(f"| {name} | {value:.1f} | {seconds['plain PyG script'] / value:.1f}x |")
    print("\n| command, with nothing to do | seconds |\n|---|---|")
    for command, value in no_op_seconds.items():
        print(f"| `{command}` | {value:.2f} |")


if __name__ == "__main__":
    main()

"""The output in docs/case-study.md: `python -m benchmarks.case_study DIRECTORY`.

DIRECTORY holds toloker_graph/, with the files as their authors published them.
"""

import sys
import tempfile
from pathlib import Path

from benchmarks.project import Project


def main() -> None:
    tables = Path(sys.argv[1], "toloker_graph").resolve()
    files = "--nodes", tables / "nodes.tsv", "--edges", tables / "edges.tsv"
    with tempfile.TemporaryDirectory() as directory:
        project = Project.create(Path(directory))
        flags = "--label", "banned", "--positive-class", "1"
        print(project.run("nodewise", "add", "toloker_graph", *files, *flags))
        project.run("dvc", "repro")
        print(project.run("nodewise", "show"))
        print((project.path / "metrics/data.json").read_text())


if __name__ == "__main__":
    main()

"""The 120 runs of cora-ablation, beside a plain PyG loop: `python -m benchmarks.ablation`."""

import tempfile
from pathlib import Path

from benchmarks.commands import prepare_plain_script
from benchmarks.project import Project
from nodewise.config.keys import flatten_keys
from nodewise.config.recipes import read_recipe


def main() -> None:
    with tempfile.TemporaryDirectory() as directory:
        project = Project.create(Path(directory, "project"))
        project.set(flatten_keys(read_recipe("cora-ablation").params.model_dump()))
        project.run("dvc", "repro", "featurize")
        own_seconds = project.measure("dvc", "repro", "ablate")[0]
        peer_seconds = project.measure(
            *prepare_plain_script(Path(directory)), "16,64,128", "2,3", "0,0.5"
        )[0]
    ratio = peer_seconds / own_seconds
    print(f"`dvc repro ablate`: {own_seconds:.1f} s. The loop: {peer_seconds:.0f} s, {ratio:.1f}x.")


if __name__ == "__main__":
    main()

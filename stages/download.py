"""Fetch and parse the source that `data.name` names."""

from typing import TYPE_CHECKING

from stages.runner import run_stage

if TYPE_CHECKING:
    from nodewise.config.schema import Params


def main(params: "Params") -> None:
    from pathlib import Path

    from nodewise.io import load_source
    from nodewise.pipeline.storage import save_raw_dataset

    dataset = load_source(Path(params.data.root, params.data.name), params.data.synthetic)
    save_raw_dataset(dataset)
    print(f"{dataset.name}: {len(dataset):,} nodes {dataset.task.describe_labels()}")


if __name__ == "__main__":
    run_stage("download", main)

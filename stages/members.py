"""Fit the ensemble's members other than the model, over the folds and on every label."""

from typing import TYPE_CHECKING

from nodewise import paths
from stages.runner import run_stage

if TYPE_CHECKING:
    from nodewise.config.schema import Params


def main(params: "Params") -> None:
    from nodewise.data.members import save_members
    from nodewise.pipeline.members import train_members
    from nodewise.pipeline.storage import load_dataset, load_features
    from nodewise.runtime.allocator import retain_freed_memory

    dataset = load_dataset(paths.PREPARED, with_edge_details=True)
    retain_freed_memory(len(dataset))
    members = train_members(dataset, load_features(None), params.ensemble, params.runs)
    save_members(paths.MEMBERS, members)


if __name__ == "__main__":
    run_stage("members", main)

"""Run `ablate.grid` over the seeds. With an empty grid it writes empty results."""

from typing import TYPE_CHECKING

from nodewise import paths
from stages.runner import run_stage, write_empty_outputs

if TYPE_CHECKING:
    from nodewise.config.schema import Params


def main(params: "Params") -> None:
    if not params.ablate.grid:
        write_empty_outputs(
            {paths.ABLATION: "val_score,test_score,test_std", paths.ABLATION_DETAILS: "{}"}
        )
        return
    from nodewise.data.artifacts import write_csv, write_json
    from nodewise.evaluation.formatting import format_effects_table
    from nodewise.pipeline.storage import load_dataset, load_features
    from nodewise.runtime.allocator import retain_freed_memory
    from nodewise.tuning.ablation import run_ablation

    dataset = load_dataset(paths.PREPARED, with_edge_details=True)
    retain_freed_memory(len(dataset))
    ablation = run_ablation(dataset, load_features(paths.MODEL_WALKS), params)
    write_csv(paths.ABLATION, ablation["rows"])
    write_json(paths.ABLATION_DETAILS, ablation, 6)
    print(format_effects_table(ablation))


if __name__ == "__main__":
    run_stage("ablate", main)

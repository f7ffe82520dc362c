"""Weight the members on their out-of-fold predictions, and save the ensemble."""

from typing import TYPE_CHECKING

from nodewise import paths
from stages.runner import run_stage

if TYPE_CHECKING:
    from nodewise.config.schema import Params


def main(params: "Params") -> None:
    from nodewise.data import artifacts
    from nodewise.data.members import load_members, load_search_members
    from nodewise.data.model_runs import ModelRuns
    from nodewise.data.predictions import Predictions
    from nodewise.pipeline import storage
    from nodewise.pipeline.ensemble import FittedParts, assemble_ensemble

    parts = FittedParts(
        ModelRuns.load(paths.MODEL_RUNS),
        load_members(paths.MEMBERS),
        load_search_members(paths.SEARCH_MEMBERS),
        [
            Predictions.load(paths.get_baseline_predictions_path(name))
            for name, _ in params.baselines
        ],
    )
    result, model = assemble_ensemble(
        storage.load_dataset(paths.PREPARED, with_schema=True, with_edge_details=True),
        storage.load_feature_matrix(paths.PREPARED / storage.FEATURES_FILE),
        artifacts.load(paths.ENGINEERING_STATE, "engineering"),
        parts,
        params.ensemble,
    )
    result.save(paths.ENSEMBLE_PREDICTIONS)
    model.save(paths.MODEL)
    print(
        ", ".join(f"{name} {weight:.2f}" for name, weight in model.main.weighting.weights.items())
    )


if __name__ == "__main__":
    run_stage("ensemble", main)

"""Train the model over its runs, and refit it on every label."""

from dataclasses import replace
from typing import TYPE_CHECKING

from nodewise import paths
from stages.runner import run_stage

if TYPE_CHECKING:
    from nodewise.config.schema import Params


def main(params: "Params") -> None:
    import numpy as np

    from nodewise.pipeline.storage import load_dataset, load_features
    from nodewise.pipeline.train import refit_model, train_model
    from nodewise.runtime.allocator import retain_freed_memory

    dataset = load_dataset(paths.PREPARED, with_edge_details=True)
    retain_freed_memory(len(dataset))
    features = load_features(paths.MODEL_WALKS)
    trained = train_model(dataset, features, params)
    trained.predictions.save(paths.MODEL_PREDICTIONS)
    trained.history.save(paths.HISTORY)
    # The embedding is as large as a layer, and would raise the refit's peak above that of the runs.
    trained = trained._replace(history=replace(trained.history, embedding=np.zeros(0)))
    refit_model(dataset, features, params, trained).save(paths.MODEL_RUNS)


if __name__ == "__main__":
    run_stage("train", main)

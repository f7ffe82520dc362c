"""Run one baseline: `python -m stages.baselines NAME`."""

import sys
from typing import TYPE_CHECKING

from nodewise import paths
from stages.runner import run_stage

if TYPE_CHECKING:
    from nodewise.config.schema import Params
    from nodewise.data.predictions import Predictions


def main(params: "Params") -> None:
    from nodewise.data.predictions import Predictions

    name = sys.argv[1]
    predictions = fit_baseline(name, params) if getattr(params.baselines, name).enabled else None
    (predictions or Predictions(name, [], [])).save(paths.get_baseline_predictions_path(name))


def fit_baseline(name: str, params: "Params") -> "Predictions | None":
    """None if the baseline lacks columns, which is checked before its library is imported."""
    from nodewise.data.features import Features
    from nodewise.pipeline import storage

    settings, features = getattr(params.baselines, name), Features()
    if settings.needs_columns:
        features = Features(storage.load_feature_matrix(paths.PREPARED / storage.FEATURES_FILE))
        if not features.columns.width:
            return None
    from nodewise.data.predictions import plan_runs
    from nodewise.estimators.baselines import make_baseline
    from nodewise.pipeline.baselines import train_baseline

    estimator = make_baseline(name, settings)
    tags = estimator.tags
    if tags.uses_walks:
        features = Features(walks=storage.load_matrix(paths.BASELINE_WALKS))
    dataset = storage.load_dataset(paths.PREPARED, tags.uses_edges and not tags.uses_walks)
    return train_baseline(estimator, dataset, features, plan_runs(params.runs, len(dataset.splits)))


if __name__ == "__main__":
    run_stage("baselines", main, "".join(sys.argv[1:]))

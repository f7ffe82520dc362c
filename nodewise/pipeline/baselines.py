"""All runs of one baseline."""

from nodewise.data.dataset import Dataset
from nodewise.data.features import Features
from nodewise.data.predictions import Predictions, Run
from nodewise.estimators.base import Estimator
from nodewise.estimators.baselines import lacks_columns
from nodewise.estimators.fitting import FitInputs, fit_estimator, list_distinct_runs
from nodewise.runtime.progress import iterate_with_progress


def train_baseline(
    estimator: Estimator, dataset: Dataset, features: Features, runs: list[Run]
) -> Predictions:
    """Fit `runs` of an estimator from `make_baseline`. It has no runs if it lacks columns.

    If the runs rotate through folds, those of one fold share the fit of the first of them.
    """
    if lacks_columns(estimator, features):
        return Predictions(estimator.name, [], [])
    first_run_by_split = {run.split: run for run in reversed(runs)}
    shared_runs = (
        [first_run_by_split[run.split] for run in runs] if dataset.fold_count > 1 else runs
    )
    shared_runs = list_distinct_runs(estimator, shared_runs)
    fitted_runs = list(dict.fromkeys(shared_runs))
    inputs = FitInputs.from_dataset(dataset, features)
    results = iterate_with_progress(
        fit_estimator(estimator, inputs, fitted_runs, is_model=False),
        len(fitted_runs),
        estimator.name,
    )
    outputs_by_run = {run: result.outputs for run, result in zip(fitted_runs, results, strict=True)}
    outputs = [outputs_by_run[run] for run in shared_runs]
    return Predictions(estimator.name, runs, outputs, estimator.depends_on_edges(features))

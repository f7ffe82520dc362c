from dataclasses import dataclass, replace

from nodewise.config.schema import Params
from nodewise.tasks.classification import Classification
from nodewise.tuning.compare import compare_models
from tests.helpers import make_planted_dataset, prepare_data

PREPARED = prepare_data(make_planted_dataset(150, homophily=0.6))
FAST_MODELS = ["sgc", "mlp", "logreg", "label_propagation", "majority"]


def run_compare(directory, prepared=PREPARED, models=FAST_MODELS, trial_count=4, run_count=3):
    params = Params(compare={"models": models, "trials": trial_count}, runs={"count": run_count})
    return compare_models(*prepared, params, directory)


def prepare_overlapping_splits(test_set_count, **split_settings):
    params = Params(split={"repeats": test_set_count, **split_settings})
    return prepare_data(make_planted_dataset(150, homophily=0.4), params)


@dataclass(frozen=True)
class NegatedClassification(Classification):
    """Its metric is the negated accuracy, so lower is better and every score is below 0."""

    @property
    def metric(self):
        accuracy = super().metric
        return replace(
            accuracy,
            compute=lambda *arguments: -accuracy.compute(*arguments),
            compute_influence=lambda *arguments: -accuracy.compute_influence(*arguments),
            bounds=(-1, 0),
            direction=-1,
        )


def negate_metric(prepared):
    task = NegatedClassification(prepared.dataset.task.output_names, "accuracy")
    return prepared._replace(dataset=replace(prepared.dataset, task=task))

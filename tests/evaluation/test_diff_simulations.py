"""The false positive rate of `nodewise diff` when the runs rotate through the folds."""

from itertools import permutations

import numpy as np
import pytest
from scipy.special import softmax

from nodewise.config.runs import Runs
from nodewise.config.schema import Params
from nodewise.data.ensemble_result import EnsembleResult
from nodewise.data.members import Member
from nodewise.data.predictions import Predictions, Run, plan_runs
from nodewise.ensemble.combining import pool_splits
from nodewise.evaluation.diff.changes import find_changes
from nodewise.evaluation.diff.outputs import RevisionOutputs
from nodewise.evaluation.diff.revision import Revision
from nodewise.pipeline.train import train_model
from tests.evaluation.helpers import make_revision, replace_task
from tests.helpers import make_planted_dataset, prepare_data, prepare_dataset


def compute_rates(name, revision_pairs):
    """The shares of comparisons with a verdict on each method, and with exit status 1."""
    outcomes = []
    for pair in revision_pairs:
        changes = find_changes(*pair)
        verdicts = (each.is_better or each.is_worse for each in changes.differences.values())
        outcomes.append([*verdicts, changes.is_regression])
    rates = dict(zip(("ensemble", "model", "regression"), np.mean(outcomes, 0), strict=True))
    print(name, *(f"{key} {rate:.1%}" for key, rate in rates.items()))
    return rates


def draw_revision(dataset, shared_logits, generator):
    """A method with errors of its own in all runs, in each fold's runs, and in each run.

    Its ensemble is the mean of its runs. All such methods have the same expected score.
    """
    runs, shape = plan_runs(Runs(), len(dataset.splits)), shared_logits.shape
    logits = shared_logits + generator.normal(0, 0.5, shape)
    fold_logits = logits + generator.normal(0, 0.3, (len(dataset.splits), *shape))
    outputs = [softmax(fold_logits[run.split] + generator.normal(0, 0.3, shape), 1) for run in runs]
    model = Predictions("gcn", runs, outputs)
    means = list(Member.from_predictions(dataset, model).outputs.values())
    pooled = Predictions("ensemble", [Run(0, test_set) for test_set in range(len(means))], means)
    splits = pool_splits(dataset, range(len(dataset.splits)))
    ensemble = EnsembleResult(splits, pooled, Predictions("", [], []), means[0], [])
    outputs = RevisionOutputs.from_stages(dataset, model, ensemble)
    return Revision("r", {}, {"ensemble": {}, "model": {}}, {}, [], "", outputs)


@pytest.mark.slow
@pytest.mark.parametrize(("metric_name", "test_set_count"), [("accuracy", 2), ("roc_auc", 1)])
def test_false_positive_rate_for_different_and_equally_good_methods(metric_name, test_set_count):
    raw_dataset = replace_task(make_planted_dataset(500, class_count=2), metric_name=metric_name)
    dataset = prepare_dataset(raw_dataset, Params(split={"repeats": test_set_count}))
    generator, signal = np.random.default_rng(0), 1.5 * np.eye(2)[dataset.labels]
    samples = (signal + generator.normal(size=signal.shape) for _ in range(1000))
    pairs = ([draw_revision(dataset, logits, generator) for _ in range(2)] for logits in samples)
    assert max(compute_rates(metric_name, pairs).values()) <= 0.05


@pytest.mark.slow
@pytest.mark.parametrize(("split_kind", "run_count"), [("source", 10), ("stratified", 5)])
def test_false_positive_rate_for_other_seeds(load_public_source, split_kind, run_count):
    """On Cora. Each ensemble has GCN runs of its own, and the same logistic regression."""
    params = Params(split={"kind": split_kind}, runs={"count": run_count})
    dataset, _ = data = prepare_data(load_public_source("cora"), params)

    def train_runs(values):
        return train_model(*data, params.with_values(values)).predictions

    logreg = train_runs({"model.name": "logreg"})
    models = [train_runs({"runs.seed": 10 * index}) for index in range(12)]
    revisions = [make_revision(dataset, model, [model, logreg]) for model in models]
    assert max(compute_rates(split_kind, permutations(revisions, 2)).values()) <= 0.05

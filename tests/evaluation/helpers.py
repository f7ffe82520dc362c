"""Synthetic predictions, and the evaluate stage as a function."""

from dataclasses import replace

import numpy as np
from scipy.special import softmax

from nodewise import paths
from nodewise.config.evaluate import Evaluate
from nodewise.data.artifacts import read_json, write_json
from nodewise.data.history import History
from nodewise.data.matrices import to_simple_graph
from nodewise.data.members import Member, Refit
from nodewise.data.predictions import Predictions, Run
from nodewise.ensemble.building import build_ensemble
from nodewise.evaluation.calibration import fit_calibration
from nodewise.evaluation.diff.outputs import RevisionOutputs
from nodewise.evaluation.diff.revision import Revision
from nodewise.evaluation.prediction_tables import make_predictions_table
from nodewise.evaluation.summary import ScoredEnsemble, ScoredMethods
from nodewise.pipeline.evaluate import compute_details, evaluate_methods
from nodewise.pipeline.preprocess import PreparedDataset, describe_dataset
from nodewise.report.results import Results


def replace_task(dataset, **changes):
    return replace(dataset, task=replace(dataset.task, **changes))


def draw_probabilities(labels, class_count, signal, generator):
    """The softmax of standard normal logits, with `signal` added for the true class."""
    noise = generator.normal(size=(len(labels), class_count))
    return softmax(signal * np.eye(class_count)[labels] + noise, 1)


def make_predictions(name, *outputs):
    """One run on split 0 for each of `outputs`."""
    return Predictions(name, [Run(seed, 0) for seed in range(len(outputs))], list(outputs))


def repeat_on_splits(dataset, name, outputs, uses_edges=True):
    """One run with `outputs` on each split of `dataset`."""
    runs = [Run(split, split) for split in range(len(dataset.splits))]
    return Predictions(name, runs, [outputs.astype(np.float32)] * len(runs), uses_edges)


def make_hard_predictions(name, predicted):
    """One run that gives probability 1 to the class indices in `predicted`."""
    return make_predictions(name, np.eye(predicted.max() + 1)[predicted])


def make_calibrated_table(dataset, outputs):
    """The columns of predictions.csv for `outputs`, with a calibration fitted to them."""
    calibration = fit_calibration(dataset, make_predictions("", outputs))
    return make_predictions_table(dataset, outputs, calibration, 0.9)


def make_ensemble(dataset, members, baselines=()):
    """The `EnsembleResult` of `members`, which are `Predictions`. A first run is the refit."""
    members = [
        Member.from_predictions(dataset, each, Refit(each.outputs[0], {}, False))
        for each in members
    ]
    baselines = [Member.from_predictions(dataset, each) for each in baselines]
    return build_ensemble(dataset, members, baselines).result


def evaluate_predictions(dataset, methods, members=None, data_findings=()):
    """The `Evaluation` of the model and the baselines. By default the model is the only member."""
    ensemble = make_ensemble(dataset, members or methods[:1], methods[1:])
    return evaluate_methods(dataset, ensemble, methods, list(data_findings), Evaluate())


def make_revision(dataset, model, members=None, raw_data_hashes=""):
    """By default the model is the only member. With `members=[]`, there is no ensemble."""
    scores, ensemble = {"model": ScoredMethods(dataset, [model]).summarize()["model"]}, None
    if members != []:
        ensemble = make_ensemble(dataset, members or [model])
        scores["ensemble"] = ScoredEnsemble(dataset, ensemble).summarize()
    outputs = RevisionOutputs.from_stages(dataset, model, ensemble)
    return Revision("r", {}, scores, {"nodes": len(dataset)}, [], raw_data_hashes, outputs)


def make_empty_history(dataset):
    """The `History` of a model without epochs, whose embedding is constant."""
    return History(np.zeros((1, 0, 3)), [0], np.zeros((1, 0)), np.zeros((len(dataset), 1)), {})


def compute_data_metrics(data):
    """The content of metrics/data.json for a `PreparedData`."""
    prepared = PreparedDataset(data.dataset, data.features.columns)
    return describe_dataset(prepared, to_simple_graph(data.dataset.graph.adjacency))


def write_results(dataset, methods, history, params, members=None):
    """Write the evaluate stage's JSON files under the working directory, and read them back."""
    evaluation = evaluate_predictions(dataset, methods, members)
    details = compute_details(evaluation, history, params.evaluate.coverage)
    write_json(paths.SUMMARY, evaluation.summary)
    write_json(paths.DETAILS, details, 6)
    write_json(paths.AUDIT, {"findings": evaluation.findings})
    summary, details = read_json(paths.SUMMARY), read_json(paths.DETAILS)
    return Results(dataset, history.embedding, summary, details, params.plot)

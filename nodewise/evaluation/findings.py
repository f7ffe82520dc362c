"""Findings on whether the predictions are reliable, from out-of-fold validation outputs alone."""

from types import ModuleType

from nodewise.data.dataset import Dataset
from nodewise.data.matrices import to_simple_graph
from nodewise.data.predictions import Predictions
from nodewise.evaluation.advice import (
    describe_baseline_above_model,
    describe_method_above_ensemble,
    format_score_pair,
)
from nodewise.evaluation.formatting import format_metric_name
from nodewise.evaluation.scoring import find_best_index
from nodewise.evaluation.summary import ScoredEnsemble
from nodewise.evaluation.task_modules import import_task_module
from nodewise.evaluation.validation import OutOfFold

Messages = dict[str, str | None]  # by kind of finding; None if there is no such finding


def collect_findings(
    dataset: Dataset,
    data_findings: list[dict[str, str]],
    scored: ScoredEnsemble,
    methods: list[Predictions],
) -> list[dict[str, str]]:
    """`data_findings`, followed by the findings on the ensemble and then on the model.

    Args:
        dataset: The prepared data set.
        data_findings: The result of `audit_data`.
        scored: The ensemble, of which only validation outputs and the calibration are read.
        methods: The predictions of the model, followed by those of the baselines.
    """
    ensemble = OutOfFold.from_ensemble(dataset, scored.result)
    advice = _import_advice(ensemble)
    if not len(ensemble.labels):
        return data_findings
    if ensemble.compute_score() is None:
        messages: Messages = {"undefined_score": _describe_undefined_score(ensemble)}
        return _replace_heterophily(data_findings, None) + _list_findings(messages)

    model, *baselines = (OutOfFold.from_runs(dataset, method) for method in methods)
    baseline = _select_best(baselines)
    rival = _select_best([model, *baselines]) or model
    rival_message = describe_method_above_ensemble(ensemble, rival)
    if advice.is_above_chance(ensemble):
        messages = {
            "ensemble": rival_message,
            **advice.describe_predictions(ensemble, scored.calibration),
        }
        if len(scored.result.leaderboard) > 1 and not rival_message:
            data_findings = _replace_heterophily(
                data_findings, _describe_handled_heterophily(ensemble, model)
            )
    elif rival_message and advice.is_above_chance(rival):
        messages = {
            "majority": f"The ensemble is no better on validation than guessing "
            f"({_format_guessing_gap(ensemble)}). Do not rely on its predictions.",
            "ensemble": rival_message,
        }
    else:
        if not advice.has_label_dependent_edges(dataset, to_simple_graph(dataset.graph.adjacency)):
            data_findings = _replace_heterophily(data_findings, None)  # as with shuffled labels
        return data_findings + _list_findings({"majority": _describe_chance_level(ensemble)})

    messages["weak_model"] = _describe_weak_model(model)
    messages["baseline"] = describe_baseline_above_model(model, baseline) if baseline else None
    return data_findings + _list_findings(messages)


def _import_advice(method: OutOfFold) -> ModuleType:
    return import_task_module(method.dataset.task.name, "advice")


def _list_findings(messages: Messages) -> list[dict[str, str]]:
    return [{"kind": kind, "message": message} for kind, message in messages.items() if message]


def _select_best(methods: list[OutOfFold]) -> OutOfFold | None:
    if not methods:
        return None
    scores = [method.compute_score() for method in methods]
    return methods[find_best_index(scores, methods[0].dataset.task.metric)]


def _replace_heterophily(
    findings: list[dict[str, str]], message: str | None
) -> list[dict[str, str]]:
    """`findings` with `message` in its `heterophily` finding, which None removes."""
    return [
        finding | {"message": message or ""} if finding["kind"] == "heterophily" else finding
        for finding in findings
        if message or finding["kind"] != "heterophily"
    ]


def _describe_handled_heterophily(ensemble: OutOfFold, model: OutOfFold) -> str:
    message = (
        "Edges have little homophily, which is hard for a plain GCN. This needs no action: the "
        "ensemble gives weight to the members that suit the graph"
    )
    ensemble, model = ensemble.select_shared_nodes(model), model.select_shared_nodes(ensemble)
    if model.compute_score() is None:
        return f"{message}."
    return f"{message} (validation {format_score_pair(ensemble, model)} for {model.name})."


def _describe_undefined_score(ensemble: OutOfFold) -> str:
    metric_name = format_metric_name(ensemble.dataset.task.metric_name)
    cause, remedy = _import_advice(ensemble).UNDEFINED_SCORE_ADVICE
    return (
        f"The validation {metric_name} is undefined: the {len(ensemble.labels):,} validation nodes "
        f"{cause}. The loss selected the epoch, and no score selected the baseline. {remedy}"
    )


def _describe_chance_level(ensemble: OutOfFold) -> str:
    return (
        f"No method beats {_import_advice(ensemble).GUESS} beyond noise on the "
        f"{len(ensemble.labels):,} validation nodes: chance can explain the ensemble's "
        f"{_format_guessing_gap(ensemble)}. Do not rely on the predictions. Check that the labels "
        "belong to their rows, or label more nodes."
    )


def _describe_weak_model(model: OutOfFold) -> str | None:
    if (score := model.compute_score()) is None:
        return None
    guessing = _import_advice(model).compute_guessing_statistics(model)
    if (score - guessing.scores.mean()) * guessing.metric.direction > 1e-9:
        return None
    return (
        f"The model {model.name} is no better on validation than guessing "
        f"({_format_guessing_gap(model)})."
    )


def _format_guessing_gap(method: OutOfFold) -> str:
    guessing = _import_advice(method).compute_guessing_statistics(method)
    return (
        f"{format_metric_name(guessing.metric.name)} {method.compute_score():.3f}, against "
        f"{guessing.scores.mean():.3f} by guessing"
    )

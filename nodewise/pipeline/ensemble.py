"""Weight the fitted members, and assemble the saved model. It fits no estimator."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from nodewise.config.ensemble import MODEL, EnsembleSettings
from nodewise.data.dataset import PRIMARY_SPLIT, Dataset
from nodewise.data.digests import digest_ids
from nodewise.data.ensemble_result import EnsembleResult
from nodewise.data.features import EngineeringState, FeatureMatrix
from nodewise.data.members import Member
from nodewise.data.model_runs import ModelRuns
from nodewise.data.predictions import Predictions
from nodewise.ensemble.building import build_ensemble
from nodewise.features.fingerprint import digest_inputs, digest_labels, digest_nodes
from nodewise.pipeline.saved_model import SavedModel, TrainingNodes


class FittedParts(NamedTuple):
    """The results of the stages train, members, compare and baselines."""

    model_runs: ModelRuns
    members: Sequence[Member] = ()
    search_members: Sequence[Member] = ()
    baselines: Sequence[Predictions] = ()  # only the ensemble without edges uses them


def assemble_ensemble(
    dataset: Dataset,
    columns: FeatureMatrix,
    engineering: EngineeringState,
    parts: FittedParts,
    settings: EnsembleSettings,
) -> tuple[EnsembleResult, SavedModel]:
    """The held-out predictions, and the predictor for unlabelled and new nodes.

    Args:
        dataset: The prepared data set, with its schema and all its edges.
        columns: Its encoded columns.
        engineering: The state of its engineered features, if any estimator reads them.
        parts: All that was fitted.
        settings: The `ensemble` section of params.yaml.
    """
    members = _list_members(dataset, parts, settings)
    baselines = [
        replace(Member.from_predictions(dataset, each), name=f"{each.name} (baseline)")
        for each in parts.baselines
        if each.runs and not each.uses_edges
    ]
    result, main, fallback = build_ensemble(dataset, members, baselines)
    names = main.weighting.weights.keys() | (fallback.weighting.weights.keys() if fallback else ())
    refits = {each.name: each.refit for each in members if each.name in names and each.refit}
    needs_graph = any(refit.needs_training_graph for refit in refits.values())
    is_labelled = dataset.is_labelled
    training_nodes = TrainingNodes(
        is_labelled,
        dataset.splits[PRIMARY_SPLIT],
        result.final_outputs[is_labelled],
        digest_inputs(dataset.graph, columns),
        digest_ids(dataset.graph.ids if needs_graph else []),
        digest_labels(dataset.labels[is_labelled]) if needs_graph else "",
    )
    return result, SavedModel(
        dataset.task,
        dataset.schema,
        main,
        fallback,
        {name: refit.predictors for name, refit in refits.items()},
        parts.model_runs.runs,
        parts.model_runs.predictors,
        parts.model_runs.walks,
        engineering if any(refit.uses_engineered for refit in refits.values()) else {},
        digest_nodes(dataset),
        training_nodes,
    )


def _list_members(dataset: Dataset, parts: FittedParts, settings: EnsembleSettings) -> list[Member]:
    model = parts.model_runs.member
    others = [*parts.members, *(parts.search_members if settings.is_auto else ())]
    if MODEL in settings.members or not others:
        return [model, *others]
    if not settings.is_auto:
        return others
    if {split for member in others for split in member.splits} <= set(model.splits):
        return [model, *others]
    print(
        f"The model is not a member, since runs.count={len(parts.model_runs.runs)} does not cover "
        f"all {len(dataset.splits)} folds."
    )
    return others

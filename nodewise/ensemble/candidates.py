"""The estimators that `ensemble.members: [auto]` tries, and the budget that selects among them.

*Work* is computed from sizes and never measured, so a rerun selects the same candidates. Its unit
is about a microsecond on one CPU core.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import numpy as np

from nodewise.config.ensemble import MODEL, EnsembleSettings
from nodewise.config.schema import Params
from nodewise.data.dataset import PRIMARY_SPLIT, TRAIN, Dataset
from nodewise.data.features import Features
from nodewise.data.matrices import MIN_SPARSE_COLUMN_COUNT
from nodewise.estimators.feature_table import MAX_TRAINING_ROW_COUNT

# The budget of one test set. It grows more slowly with the graph than most candidates' work.
BASE_BUDGET, BUDGET_PER_NODE, MAX_BUDGET = 28e6, 800, 900e6
MAX_SEMI_SUPERVISED_SHARE = 0.2  # of training nodes among all nodes
SEMI_SUPERVISED_BUDGET = 32e6  # in addition, since the candidate that needs it gains the most
MAX_SMALL_TRAINING_SET_SIZE = 1000
MAX_SEED_COUNT = 5  # as many fits as five folds average
SHARED_SETTINGS = {"train.device": "cpu", "train.monitor": "loss"}


class Workload(NamedTuple):
    """The sizes of one fit."""

    nodes: int
    edges: int
    classes: int
    training_nodes: int
    columns: int  # encoded
    column_entries: int  # the stored values of a network's input
    engineered_width: int
    two_hop_paths: float

    @classmethod
    def measure(cls, dataset: Dataset, features: Features) -> Self:
        assert features.engineered
        values = features.columns.values if features.columns.width else features.structure
        degrees = np.diff(dataset.graph.adjacency.indptr).astype(float)
        # From the fold, since a class that only test nodes have may not affect a choice.
        task = dataset.task.restrict_fold(dataset.get_fold(PRIMARY_SPLIT))[0]
        return cls(
            len(dataset),
            dataset.graph.adjacency.nnz,
            task.output_width,
            len(dataset.get_nodes(TRAIN, PRIMARY_SPLIT)),
            features.columns.width,
            values.size,
            features.engineered.columns.shape[1] + features.engineered.neighborhood.shape[1],
            float(degrees @ degrees),
        )

    @property
    def rows(self) -> int:
        return min(self.training_nodes, MAX_TRAINING_ROW_COUNT)

    @property
    def table_width(self) -> int:
        return self.engineered_width + 5 * self.classes

    @property
    def budget(self) -> float:
        budget = min(BASE_BUDGET + BUDGET_PER_NODE * self.nodes, MAX_BUDGET)
        return budget + SEMI_SUPERVISED_BUDGET * self.is_semi_supervised

    @property
    def is_semi_supervised(self) -> bool:
        """Whether most nodes are unlabelled and have text, so that consistency training helps."""
        has_few_labels = self.training_nodes < MAX_SEMI_SUPERVISED_SHARE * self.nodes
        return has_few_labels and self.edges > 0 and self.columns >= MIN_SPARSE_COLUMN_COUNT

    def estimate_network_work(self, hidden: int, layers: int, hops: int, epochs: int) -> float:
        """`layers` dense layers and `hops` sparse products, forward, backward and in validation."""
        per_channel = 6e-4 * self.column_entries + 0.02 * self.columns + 4e-4 * self.edges * hops
        return epochs * (1000 + hidden * (per_channel + 0.012 * self.nodes * (layers + 1)))


class Candidate(NamedTuple):
    name: str  # of the estimator
    settings: Mapping[str, Any]  # by dotted key
    work: float  # of one fit
    is_applicable: bool


def list_candidates(size: Workload) -> list[Candidate]:
    """In order of priority. Of those with the same name, only the first affordable one is used."""
    has_edges, has_columns, width = size.edges > 0, size.columns > 0, size.table_width
    boosting_settings = {"train.patience": 20, "train.max_epochs": 500}
    tree_count = 100 * max(size.classes, 2) * (1 + size.rows / 50_000)
    boosting_work = tree_count * (400 + 0.12 * size.rows + 0.015 * size.nodes)
    linear_products = size.training_nodes * width / 2 + size.edges
    linear_products += (6 * size.column_entries + 4 * size.edges) * has_columns
    linear_weights = size.nodes + 3 * size.columns
    linear_work = 30 * size.classes * (1e-3 * linear_products + 0.08 * linear_weights)
    forest_work = 14 * size.rows * width**0.5 + size.nodes * (size.classes + 8)
    mlp_work = (0.45 * min(size.rows, 70_000) + 0.01 * size.nodes) * (width + 60 + 8 * size.classes)
    center_count = min(size.rows / 3, 1000)
    kernel_work = center_count * (200 + (0.05 * size.rows + 0.01 * size.nodes) * (1 + width / 300))
    return [
        Candidate("graph_mlp", {}, mlp_work, has_edges),
        Candidate("graph_boosting", boosting_settings, boosting_work, has_edges),
        Candidate("graph_linear", {}, linear_work, has_edges),
        Candidate("column_boosting", boosting_settings, boosting_work / 2, has_columns),
        Candidate("graph_forest", {}, forest_work, has_edges),
        Candidate("graph_kernel", {}, kernel_work, has_edges),
        *_list_networks(size),
    ]


def _list_networks(size: Workload) -> list[Candidate]:
    has_edges, has_columns = size.edges > 0, size.columns > 0
    regularized = {"train.weight_decay": 5e-3, "train.patience": 30, "train.max_epochs": 200}
    grand = {"model.hidden": 32, "model.input_dropout": 0.5, "model.features": "row_sum"}
    published_grand = {"model.grand.hops": 8, "model.grand.views": 4, "train.patience": 200}
    # The penalty of a fixed prior on the weights, relative to the mean loss.
    sage = regularized | {"train.weight_decay": min(2 / size.training_nodes, 0.02)}
    sage_work = size.estimate_network_work(64, 3, 2, 100)
    if size.training_nodes > MAX_SMALL_TRAINING_SET_SIZE:
        sage |= {"model.hidden": 32, "model.dropout": 0.25, "train.lr": 0.02}
        sage, sage_work = sage | {"train.max_epochs": 150}, sage_work / 2
    return [
        Candidate(
            "mlp",
            regularized,
            size.estimate_network_work(64, 0, 0, 80),
            size.columns >= MIN_SPARSE_COLUMN_COUNT or not has_edges,
        ),
        Candidate(
            "grand",
            grand | published_grand | {"train.max_epochs": 1200},
            size.estimate_network_work(128, 1, 8, 800),
            size.is_semi_supervised,
        ),
        Candidate(
            "grand",
            grand | {"train.lr": 0.02, "train.patience": 100, "train.max_epochs": 600},
            size.estimate_network_work(64, 1, 4, 500),
            size.is_semi_supervised,
        ),
        Candidate("label_sage", sage, sage_work, has_edges),
        Candidate(
            "h2gcn",
            regularized | {"model.layers": 1},
            size.estimate_network_work(64, 2, 1, 80) + 3 * size.two_hop_paths,
            has_edges and has_columns,
        ),
    ]


def select_candidates(
    dataset: Dataset, features: Features, settings: EnsembleSettings
) -> dict[str, Params]:
    """The settings of the estimators that `settings` names, and of those that the budget allows."""
    if settings.members == [MODEL]:  # `features` then need no engineered part
        return {}
    size = Workload.measure(dataset, features)
    presets = {each.name: each.settings for each in reversed(list_candidates(size))}
    selected = {name: presets.get(name, {}) for name in settings.estimator_names}
    if settings.is_auto:
        affordable = list_affordable(size, dataset.fold_count + 1)
        selected |= {candidate.name: candidate.settings for candidate in affordable}
    return {
        name: Params().with_values({"model.name": name, **SHARED_SETTINGS, **values})
        for name, values in selected.items()
    }


def count_seeds(dataset: Dataset, features: Features) -> dict[str, int]:
    """For a source's own validation set: how many seeds an important candidate is averaged over.

    Its further seeds may cost half of the budget. With folds, those are averaged instead.
    """
    if dataset.fold_count > 1:
        return {}
    size = Workload.measure(dataset, features)
    return {
        candidate.name: min(1 + int(size.budget / 2 // candidate.work), MAX_SEED_COUNT)
        for candidate in list_affordable(size, dataset.fold_count + 1)
    }


def list_affordable(size: Workload, fit_count: int) -> list[Candidate]:
    """The applicable candidates, each with `fit_count` fits. The first is always selected."""
    budget = size.budget
    selected: dict[str, Candidate] = {}
    for candidate in list_candidates(size):
        is_affordable = fit_count * candidate.work <= budget or not selected
        if candidate.is_applicable and is_affordable and candidate.name not in selected:
            selected[candidate.name] = candidate
            budget -= fit_count * candidate.work
    return list(selected.values())

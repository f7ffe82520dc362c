"""The hyperparameter values that the compare stage may try for one estimator."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

SCALINGS = ("raw", "row_sum", "standard")


@dataclass(frozen=True)
class SearchSpace:
    """Keys are dotted keys of params.yaml. An absent key keeps its default."""

    choices: Mapping[str, tuple[Any, ...]] = field(default_factory=dict)
    # The first trials, such as the published settings. Their values are added to `choices`.
    initial_settings: tuple[Mapping[str, Any], ...] = ({},)
    # On a large graph, these replace the choices of their keys.
    large_graph_choices: Mapping[str, tuple[Any, ...]] = field(default_factory=dict)


# The input scaling and dropout of most papers.
STANDARD_INPUT_SETTINGS = {"model.features": "row_sum", "model.input_dropout": 0.5}
NETWORK_CHOICES: Mapping[str, tuple[Any, ...]] = {
    "model.features": SCALINGS,
    "model.hidden": (32, 64, 128),
    "model.dropout": (0.2, 0.5, 0.7),
    "model.input_dropout": (0.0, 0.5),
    "train.lr": (0.003, 0.01, 0.03),
    "train.weight_decay": (0.0, 5e-5, 5e-4, 5e-3, 0.03),
    "train.patience": (100,),
}
NETWORK_LARGE_GRAPH_CHOICES: Mapping[str, tuple[Any, ...]] = {
    "model.hidden": (32, 64),
    "train.max_epochs": (300,),
    "train.patience": (30,),
}


def make_network_search_space(
    choices: Mapping[str, tuple[Any, ...]],
    *initial_settings: Mapping[str, Any],
    large_graph_choices: Mapping[str, tuple[Any, ...]] | None = None,
) -> SearchSpace:
    """The search space that all networks share, extended for one of them.

    Args:
        choices: Added to NETWORK_CHOICES, or replacing its keys.
        initial_settings: The first trials. The default settings are tried after them.
        large_graph_choices: Added to NETWORK_LARGE_GRAPH_CHOICES, or replacing its keys.
    """
    return SearchSpace(
        {**NETWORK_CHOICES, **choices},
        (*initial_settings, {}),
        {**NETWORK_LARGE_GRAPH_CHOICES, **(large_graph_choices or {})},
    )

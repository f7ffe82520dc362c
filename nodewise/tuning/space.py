"""An estimator's search space on one graph, in Optuna's encoding."""

from collections.abc import Mapping
from typing import Any

from optuna.trial import BaseTrial

from nodewise.config.keys import flatten_keys
from nodewise.config.schema import Params
from nodewise.config.search import SearchSpace
from nodewise.data.dataset import Dataset
from nodewise.estimators import get_effective_settings, make_estimator
from nodewise.tuning.planning import count_screening_runs

# Work is counted in stored edges, over a trial's runs. Above the limit a graph counts as large.
MAX_SMALL_GRAPH_WORK = 600_000
WORK_PER_NODE = 20


class TrialSpace:
    """Optuna samples a number by its index among the sorted choices, which preserves their order.

    Attributes:
        choices: The sorted values of each dotted key that the estimator reads.
        initial_trial_params: `SearchSpace.initial_settings` as distinct Optuna parameters.
    """

    def __init__(self, base_params: Params, dataset: Dataset) -> None:
        self.defaults = flatten_keys(base_params.model_dump())
        space = make_estimator(base_params).search_space
        keys = (key for part in (space.choices, *space.initial_settings) for key in part)
        choices = {key: self._collect_values(space, key) for key in keys}
        run_work = dataset.graph.adjacency.nnz + WORK_PER_NODE * len(dataset)
        if run_work * count_screening_runs(dataset) > MAX_SMALL_GRAPH_WORK:
            choices |= space.large_graph_choices
        read_keys = get_effective_settings(base_params)
        self.choices = {key: sorted(values) for key, values in choices.items() if key in read_keys}
        encoded = [self._encode_setting(setting) for setting in space.initial_settings]
        self.initial_trial_params = [
            params for index, params in enumerate(encoded) if params not in encoded[:index]
        ]

    def suggest_setting(self, trial: BaseTrial) -> dict[str, Any]:
        """The sampled values that differ from the defaults."""
        sampled = {
            key: values[trial.suggest_int(key, 0, len(values) - 1)]
            if _is_numeric(values)
            else trial.suggest_categorical(key, values)
            for key, values in self.choices.items()
        }
        return {key: value for key, value in sampled.items() if value != self.defaults[key]}

    def _collect_values(self, space: SearchSpace, key: str) -> Any:
        initial_values = {setting[key] for setting in space.initial_settings if key in setting}
        return initial_values | set(space.choices.get(key, [self.defaults[key]]))

    def _encode_setting(self, setting: Mapping[str, Any]) -> dict[str, Any]:
        """The Optuna parameters of the choices that are nearest to `setting`."""
        trial_params = {}
        for key, values in self.choices.items():
            target = setting.get(key, self.defaults[key])
            if _is_numeric(values):
                distances = [abs(value - target) for value in values]
                trial_params[key] = distances.index(min(distances))
            else:
                trial_params[key] = target if target in values else values[0]
        return trial_params


def _is_numeric(values: list[Any]) -> bool:
    return not isinstance(values[0], str | bool)

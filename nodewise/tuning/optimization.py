"""The search for one estimator and one test set. It receives only their validation scores."""

import math
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import optuna
from optuna.trial import TrialState

from nodewise.data.predictions import Run
from nodewise.data.task import Metric
from nodewise.errors import UserError
from nodewise.tuning.planning import SearchPlan
from nodewise.tuning.space import TrialSpace

Setting = dict[str, Any]  # the values that differ from the defaults, by dotted key
# Two good settings disagree on about a tenth of the nodes, so over n nodes the standard error of
# their difference is about 0.3 / sqrt(n) of the metric's range.
NODE_NOISE_STD = 0.3
FINALIST_COUNT = 3
MAX_CONSECUTIVE_DUPLICATES = 20  # then the search space counts as exhausted


class RunScore(NamedTuple):
    """Of one run, on its validation nodes."""

    score: float  # in the task's metric
    loss: float  # after temperature scaling


ScoreFunction = Callable[[Setting, Sequence[Run]], Sequence[RunScore]]


class TrialResult(NamedTuple):
    setting: Setting
    utility: float
    loss: float


@contextmanager
def silence_optuna() -> Iterator[None]:
    """Suppress Optuna's log and warnings. It is not thread-safe, so enter it around all threads."""
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", optuna.exceptions.ExperimentalWarning)
            yield
    finally:
        optuna.logging.set_verbosity(verbosity)


def find_best_setting(
    space: TrialSpace,
    compute_scores: ScoreFunction,
    metric: Metric,
    plan: SearchPlan,
    trial_count: int,
) -> Setting:
    """The first setting of `TrialPruner.rank_settings`. Raises UserError if every setting fails.

    Args:
        space: The settings to sample from.
        compute_scores: Returns a setting's scores in each of the given runs, or raises UserError if
            the setting cannot run.
        metric: The metric of those scores, for its direction and bounds.
        plan: The runs of a trial. Without any, the result is the first setting of `space`.
        trial_count: The maximum number of distinct settings to try.
    """
    if not plan.trial_runs:
        return space.suggest_setting(optuna.trial.FixedTrial(space.initial_trial_params[0]))
    screening_runs = plan.trial_runs[: plan.screening_run_count]
    pruner = TrialPruner(compute_scores, metric, screening_runs, plan.val_node_count)
    _run_trials(space, pruner, trial_count)
    if pruner.results and len(screening_runs) < len(plan.trial_runs):
        finalists = pruner.rank_settings()[:FINALIST_COUNT]
        pruner = TrialPruner(compute_scores, metric, plan.trial_runs, plan.val_node_count)
        for setting in finalists:
            pruner.evaluate_setting(setting)
    if not pruner.results:
        raise UserError(pruner.first_error)
    return pruner.rank_settings()[0]


@dataclass
class TrialPruner:
    """Scores settings run by run, and prunes one that trails the best by a standard error.

    Optuna's WilcoxonPruner has only the runs as samples, so at its default threshold it cannot
    prune before the fourth, and a trial may have two. This one takes the noise from the number of
    validation nodes, and can prune after one run.

    A *utility* is a score times `metric.direction`, so a higher one is always better.
    """

    compute_scores: ScoreFunction
    metric: Metric
    runs: Sequence[Run]
    val_node_count: int
    results: list[TrialResult] = field(default_factory=list)  # of the settings that could run
    best_utilities: np.ndarray = field(default_factory=lambda: np.zeros(0))  # by run
    first_error: str = ""

    def evaluate_setting(self, setting: Setting) -> float | None:
        """The mean utility, or None if `setting` cannot run.

        For a pruned setting it is extrapolated from the paired difference to the best one.
        """
        scores: list[RunScore] = []
        margin = math.inf  # over the best setting, on the runs so far
        while len(scores) < len(self.runs) and margin >= -self._estimate_noise(len(scores)):
            batch = self.runs[len(scores) : max(1, 2 * len(scores))]  # doubles the run count
            try:
                scores += self.compute_scores(setting, batch)
            except UserError as error:
                self.first_error = self.first_error or str(error)
                return None
            utilities = self.metric.direction * np.array([each.score for each in scores])
            if self.results:
                margin = float(np.mean(utilities - self.best_utilities[: len(scores)]))
        utility = float(self.best_utilities.mean() + margin if self.results else utilities.mean())
        if margin > 1e-12:
            self.best_utilities = utilities
        mean_loss = float(np.mean([each.loss for each in scores]))
        self.results.append(TrialResult(setting, utility, mean_loss))
        return utility

    def rank_settings(self) -> list[Setting]:
        """First those within a standard error of the best utility, by loss; then by utility.

        On few nodes the metric cannot order the good settings, and the loss has less variance. No
        pruned setting is among them, since the standard error shrinks with each run.
        """
        min_utility = self.best_utilities.mean() - self._estimate_noise(len(self.runs))

        def compute_sort_key(result: TrialResult) -> tuple[float, float]:
            return -round(min(result.utility, min_utility), 9), result.loss

        return [result.setting for result in sorted(self.results, key=compute_sort_key)]

    def _estimate_noise(self, run_count: int) -> float:
        """The standard error of a difference in utility. It is infinite for an unbounded metric."""
        low, high = self.metric.bounds
        node_count = run_count * self.val_node_count
        return NODE_NOISE_STD * (high - low) / math.sqrt(node_count) if node_count else math.inf


def _run_trials(space: TrialSpace, pruner: TrialPruner, trial_count: int) -> None:
    """Sample settings, and evaluate them with `pruner`."""
    seed = pruner.runs[0].seed
    sampler = optuna.samplers.TPESampler(seed=seed, n_startup_trials=2, multivariate=True)
    study = optuna.create_study(direction="maximize", sampler=sampler)
    for trial_params in space.initial_trial_params:
        study.enqueue_trial(trial_params)

    tried_settings: list[Setting] = []
    duplicate_count = 0
    while len(tried_settings) < trial_count and duplicate_count < MAX_CONSECUTIVE_DUPLICATES:
        setting = space.suggest_setting(trial := study.ask())
        if setting in tried_settings:
            duplicate_count += 1
            study.tell(trial, state=TrialState.FAIL)  # which the sampler ignores
            continue
        duplicate_count = 0
        tried_settings.append(setting)
        if (utility := pruner.evaluate_setting(setting)) is None:
            study.tell(trial, state=TrialState.PRUNED)  # which the sampler ranks last
        else:
            study.tell(trial, utility)

"""One estimator's searches, with their runs cached in a `RunStore`."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from nodewise.config.schema import Params
from nodewise.data.dataset import VAL, Dataset
from nodewise.data.predictions import Predictions, Run
from nodewise.data.task import Task
from nodewise.errors import UserError
from nodewise.estimators import get_effective_settings, make_estimator
from nodewise.estimators.base import Estimator
from nodewise.estimators.baselines import lacks_columns
from nodewise.estimators.fitting import FitInputs, list_distinct_runs
from nodewise.runtime.workers import JobMapper
from nodewise.tuning.jobs import FittedRun, Job, make_jobs
from nodewise.tuning.optimization import RunScore, Setting, find_best_setting
from nodewise.tuning.planning import SearchPlan
from nodewise.tuning.space import TrialSpace
from nodewise.tuning.store import RunStore


class Selection(NamedTuple):
    """The setting that one test set selected for an estimator, and its `SearchPlan.runs`."""

    setting: Setting
    params: Params
    predictions: Predictions
    kept_epochs: list[int]  # by run


def compute_calibrated_loss(task: Task, values: np.ndarray, outputs: np.ndarray) -> float:
    """The loss after temperature scaling, which does not penalise over- or underconfidence."""
    scale = task.fit_output_scale(values, outputs)
    return task.compute_loss(values, task.scale_outputs(outputs, scale))


class Tuner:
    """The searches of different test sets share no score, and may run in concurrent threads."""

    def __init__(
        self,
        estimator: Estimator,
        dataset: Dataset,
        inputs: FitInputs,
        store: RunStore,
        walks_error: str,
    ) -> None:
        self.name, self.base_params = estimator.name, estimator.params
        self.dataset, self.inputs, self.store = dataset, inputs, store
        self.space = TrialSpace(self.base_params, dataset)
        self.new_runs: list[Run] = []  # those that were not in `store`
        self.unavailable_reason = walks_error if estimator.tags.uses_walks else ""
        if lacks_columns(estimator, inputs.features):
            self.unavailable_reason = "It reads only features, and the source has none."

    def get_largest_params(self) -> Params:
        """The widest and deepest setting of the space, for the memory estimate."""
        choices = self.space.choices
        size_keys = choices.keys() & {"model.hidden", "model.layers"}
        return self.base_params.with_values({key: choices[key][-1] for key in size_keys})

    def select_setting(
        self, map_jobs: JobMapper[Job, Any], plan: SearchPlan, trial_count: int
    ) -> Selection | str:
        """The result of one test set's search, or why the estimator cannot run."""
        if self.unavailable_reason:
            return self.unavailable_reason
        compute_scores, metric = partial(self._compute_scores, map_jobs), self.dataset.task.metric
        try:
            setting = find_best_setting(self.space, compute_scores, metric, plan, trial_count)
            fitted_runs = self._fit_runs(map_jobs, setting, plan.runs)
        except UserError as error:
            return str(error)
        params = self.base_params.with_values(setting)
        uses_edges = make_estimator(params).depends_on_edges(self.inputs.features)
        outputs, kept_epochs = map(list, zip(*fitted_runs, strict=True))
        predictions = Predictions(self.name, plan.runs, outputs, uses_edges)
        return Selection(setting, params, predictions, kept_epochs)

    def _compute_scores(
        self, map_jobs: JobMapper[Job, Any], setting: Setting, runs: Sequence[Run]
    ) -> list[RunScore]:
        task, scores = self.dataset.task, []
        for run, fitted_run in zip(runs, self._fit_runs(map_jobs, setting, runs), strict=True):
            val = self.dataset.get_labels(VAL, run.split)
            arguments = val.values, fitted_run.outputs[val.node_indices]
            loss = compute_calibrated_loss(task, *arguments)
            scores.append(RunScore(task.metric.compute(*arguments), loss))
        return scores

    def _fit_runs(
        self, map_jobs: JobMapper[Job, Any], setting: Setting, runs: Sequence[Run]
    ) -> list[FittedRun]:
        params = self.base_params.with_values(setting)
        estimator = make_estimator(params)
        key = get_effective_settings(params) | {
            "train.device": self.inputs.plan_execution(estimator).device_name,
            "walks": estimator.get_tags().uses_walks and params.walks,
        }
        distinct_runs = list_distinct_runs(estimator, runs)
        fitted_runs = {
            run: FittedRun(**content)
            for run in dict.fromkeys(distinct_runs)
            if (content := self.store.load_entry(self.name, (key, run)))
        }
        missing_runs = [run for run in distinct_runs if run not in fitted_runs]
        jobs = make_jobs(self.inputs, params, missing_runs)
        for job, results in zip(jobs, map_jobs(jobs), strict=True):
            if isinstance(results, str):
                raise UserError(results)
            for run, result in zip(job.runs, results, strict=True):
                self.store.save_entry(self.name, (key, run), result._asdict())
                fitted_runs[run] = result
                self.new_runs.append(run)
        return [fitted_runs[run] for run in distinct_runs]

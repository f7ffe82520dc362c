"""An estimator's runs as jobs for the worker pool."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import chain
from typing import Self

import numpy as np

from nodewise.data.dataset import Dataset
from nodewise.data.features import Features
from nodewise.data.graph import Graph
from nodewise.data.history import Curve
from nodewise.data.labels import Fold
from nodewise.data.predictions import Run
from nodewise.data.task import Task
from nodewise.errors import UserError
from nodewise.estimators.base import Estimator, ExecutionPlan, State
from nodewise.runtime.memory import count_concurrent_runs
from nodewise.runtime.workers import ResourceRequirements, get_scheduler_address, run_jobs


@dataclass(frozen=True)
class FitInputs:
    """The part of a data set that is sent to workers: labels only within folds."""

    graph: Graph
    features: Features
    task: Task
    folds: list[Fold]  # by split
    # By split, the nodes whose outputs are needed. Other rows are then 0. By default, all nodes.
    predicted_nodes: dict[int, np.ndarray] = field(default_factory=dict)

    @classmethod
    def from_dataset(cls, dataset: Dataset, features: Features) -> Self:
        folds = [dataset.get_fold(split) for split in range(len(dataset.splits))]
        return cls(dataset.graph, features, dataset.task, folds)

    @cached_property
    def restricted_folds(self) -> list[tuple[Task, Fold]]:
        """`Task.restrict_fold` for each split."""
        return [self.task.restrict_fold(fold) for fold in self.folds]

    def plan_execution(self, estimator: Estimator) -> ExecutionPlan:
        return estimator.plan_execution(
            estimator.measure_sizes(self.graph, self.features, self.task)
        )


@dataclass(frozen=True)
class RunResult:
    """What a worker returns for one run. Labels and outputs are those of `FitInputs.task`."""

    outputs: np.ndarray
    curve: Curve
    predictor_task: Task
    predictor_state: State  # empty unless it was requested
    embedding: np.ndarray | None
    learned_filter: dict[str, np.ndarray]


def list_distinct_runs(estimator: Estimator, runs: Sequence[Run]) -> list[Run]:
    """For each of `runs`, the run to fit. An unseeded estimator needs only one for each split."""
    return [run if estimator.tags.is_seeded else Run(0, run.split) for run in runs]


def group_runs(plan: ExecutionPlan, runs: Sequence[Run]) -> list[list[Run]]:
    """The distinct runs of each job: all in one for a local GPU, and otherwise one each."""
    distinct_runs = list(dict.fromkeys(runs))
    if distinct_runs and plan.batches_runs and not get_scheduler_address():
        return [distinct_runs]
    return [[run] for run in distinct_runs]


def run_fit_job(
    estimator: Estimator,
    inputs: FitInputs,
    runs: Sequence[Run],
    embedded_run: Run | None = None,
    keeps_states: bool = False,
) -> list[RunResult]:
    """Fit `runs` and predict all nodes.

    Args:
        estimator: Fits the runs that have the same restricted task in one `fit_runs` call.
        inputs: The graph, its features and its folds.
        runs: Distinct runs.
        embedded_run: The run whose result gets an embedding.
        keeps_states: Whether each result has its predictor's state.
    """
    runs_by_task = defaultdict(list)
    for run in runs:
        runs_by_task[inputs.restricted_folds[run.split][0]].append(run)
    results = {}
    for task, task_runs in runs_by_task.items():
        folds = [inputs.restricted_folds[run.split][1] for run in task_runs]
        seeds = [run.seed for run in task_runs]
        predictors = estimator.fit_runs(inputs.graph, inputs.features, task, folds, seeds)
        for run, fold, predictor in zip(task_runs, folds, predictors, strict=True):
            arguments, embedding = (inputs.graph, inputs.features, fold.train), None
            if run == embedded_run:
                outputs, embedding = predictor.predict_and_embed(*arguments)
            elif (nodes := inputs.predicted_nodes.get(run.split)) is not None:
                outputs = np.zeros((len(inputs.graph), task.output_width), np.float32)
                outputs[nodes] = predictor.predict(*arguments, nodes)
            else:
                outputs = predictor.predict(*arguments)
            _check_finite(outputs, estimator, run)
            trace = inputs.task.convert_labels(predictor.curve.trace, task).astype(np.int16)
            results[run] = RunResult(
                inputs.task.convert_outputs(outputs, task),
                replace(predictor.curve, trace=trace),
                task,
                predictor.get_state() if keeps_states else {},
                embedding,
                predictor.get_learned_filter(),
            )
    return [results[run] for run in runs]


def _check_finite(outputs: np.ndarray, estimator: Estimator, run: Run) -> None:
    if not np.isfinite(outputs).all():
        remedy = " Lower train.lr." if "train.lr" in estimator.get_param_keys() else ""
        raise UserError(f"The predictions of the run with seed {run.seed} are not finite.{remedy}")


def fit_estimator(
    estimator: Estimator,
    inputs: FitInputs,
    runs: Sequence[Run],
    is_model: bool,
    embeds: bool = True,
) -> Iterator[RunResult]:
    """Yield a result for each of `runs`, in order, as the worker pool finishes them.

    With `is_model`, the results have predictor states, the first has an embedding if `embeds`, and
    the runs may be sent to a cluster. A baseline needs none of these.
    """
    plan, distinct_runs = inputs.plan_execution(estimator), list_distinct_runs(estimator, runs)
    requirements = compute_requirements([plan])._replace(allows_cluster=is_model)
    estimator.precompute(inputs.graph, inputs.features, inputs.task)
    jobs = group_runs(plan, distinct_runs)
    run_job = partial(
        run_fit_job,
        estimator,
        inputs,
        embedded_run=distinct_runs[0] if is_model and embeds else None,
        keeps_states=is_model,
    )
    finished_runs = zip(
        chain(*jobs), chain.from_iterable(run_jobs(run_job, jobs, requirements)), strict=True
    )
    results: dict[Run, RunResult] = {}
    for run in distinct_runs:
        if run not in results:
            results.update([next(finished_runs)])
        yield results[run]
    next(finished_runs, None)  # exhausts the iterator, which shuts the pool down


def compute_requirements(plans: Sequence[ExecutionPlan]) -> ResourceRequirements:
    """The requirements of a worker pool whose jobs may have any of `plans`."""
    shared_bytes, run_bytes = max((plan.memory for plan in plans), key=sum)
    thread_count = max(plan.thread_count for plan in plans)
    if thread_count > 1 or len(plans) > 1:  # then each worker builds its own inputs
        run_bytes += shared_bytes
    requests_gpu = any(plan.requests_gpu for plan in plans)
    max_jobs = 1 if requests_gpu else count_concurrent_runs(shared_bytes, run_bytes)
    return ResourceRequirements(thread_count, max_jobs, allows_cluster=True)

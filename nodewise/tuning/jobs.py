"""Jobs for the worker pool, each of which fits runs of one estimator at one setting."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nodewise.config.schema import Params
from nodewise.data.predictions import Run
from nodewise.errors import UserError, is_out_of_memory
from nodewise.estimators import make_estimator
from nodewise.estimators.base import Estimator
from nodewise.estimators.fitting import FitInputs, compute_requirements, group_runs, run_fit_job
from nodewise.estimators.memory_limit import check_memory_limit
from nodewise.runtime.workers import ResourceRequirements


class Job(NamedTuple):
    params: Params
    runs: list[Run]


class FittedRun(NamedTuple):
    outputs: np.ndarray
    kept_epoch: int  # 0 if the estimator has no epochs


def make_jobs(inputs: FitInputs, params: Params, runs: Sequence[Run]) -> list[Job]:
    """The jobs that fit `runs` in order, without duplicates."""
    plan = inputs.plan_execution(make_estimator(params))
    return [Job(params, group) for group in group_runs(plan, runs)]


def compute_job_requirements(inputs: FitInputs, settings: Sequence[Params]) -> ResourceRequirements:
    """For a pool whose jobs have any of `settings`."""
    return compute_requirements(
        [inputs.plan_execution(make_estimator(params)) for params in settings]
    )


@dataclass
class JobRunner:
    """The work function of a pool. It keeps the last estimator, with its cached inputs."""

    inputs: FitInputs
    estimator: Estimator | None = None  # a setting's jobs tend to be consecutive

    def __call__(self, job: Job) -> list[FittedRun] | str:
        """Each run's result, or why the setting cannot run. Programming errors propagate."""
        try:
            if self.estimator is None or self.estimator.params != job.params:
                self.estimator = None  # frees its inputs before the next one allocates
                check_memory_limit(self.inputs, job.params, False)  # on the machine that runs it
                self.estimator = make_estimator(job.params)
            results = run_fit_job(self.estimator, self.inputs, job.runs)
            return [FittedRun(result.outputs, int(result.curve.kept_epoch)) for result in results]
        except UserError as error:
            return str(error)
        except (MemoryError, RuntimeError) as error:
            if not is_out_of_memory(error):
                raise
            return f"{job.params.model.name} ran out of memory."

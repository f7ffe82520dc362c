"""Every setting of `ablate.grid` over the seeds, and each factor's effect."""

from functools import partial
from itertools import chain, product
from typing import Any

import numpy as np

from nodewise.config.keys import format_assignments, format_param_value
from nodewise.config.schema import Params
from nodewise.data.dataset import Dataset
from nodewise.data.features import Features
from nodewise.data.predictions import Predictions, Run, plan_runs
from nodewise.errors import UserError
from nodewise.estimators import get_effective_settings, make_estimator
from nodewise.estimators.fitting import FitInputs, list_distinct_runs
from nodewise.estimators.memory_limit import check_memory_limit
from nodewise.evaluation.intervals import ScoreStatistics
from nodewise.evaluation.scoring import summarize_runs
from nodewise.runtime.workers import get_scheduler_address, run_jobs
from nodewise.tuning.jobs import JobRunner, compute_job_requirements, make_jobs


def run_ablation(dataset: Dataset, features: Features, params: Params) -> dict[str, Any]:
    """The content of ablation.json: `rows` by setting, and `effects` by factor level."""
    grid, runs = params.ablate.grid, plan_runs(params.runs, len(dataset.splits))
    cells = [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
    inputs = FitInputs.from_dataset(dataset, features)
    settings = [_apply_cell(inputs, params, cell) for cell in cells]
    distinct_runs = [list_distinct_runs(make_estimator(setting), runs) for setting in settings]
    jobs = list(map(partial(make_jobs, inputs), settings, distinct_runs))
    requirements = compute_job_requirements(inputs, settings)
    results = run_jobs(JobRunner(inputs), list(chain(*jobs)), requirements)

    rows, cell_statistics = [], []
    for cell, cell_jobs, cell_runs in zip(cells, jobs, distinct_runs, strict=True):
        outputs: dict[Run, np.ndarray] = {}
        for job, result in zip(cell_jobs, results, strict=False):
            if isinstance(result, str):
                raise UserError(f"ablate.grid, at {format_assignments(cell)}: {result}")
            outputs |= zip(job.runs, (each.outputs for each in result), strict=True)
        predictions = Predictions("", runs, [outputs[run] for run in cell_runs])
        rows.append(
            {key: format_param_value(value) for key, value in cell.items()}
            | summarize_runs(dataset, predictions)
        )
        cell_statistics.append(
            ScoreStatistics.from_predictions(dataset, predictions, dataset.task.metric)
        )
        print(f"setting {len(rows)}/{len(cells)}: {format_assignments(cell)}", flush=True)
    return {
        "metric": dataset.task.metric_name,
        "rows": rows,
        "effects": _compute_effects(grid, cells, cell_statistics),
    }


def _apply_cell(inputs: FitInputs, params: Params, cell: dict[str, Any]) -> Params:
    setting = params.with_values(cell)
    try:
        get_effective_settings(setting)  # a factor that is not read would falsely show no effect
        if not get_scheduler_address():
            check_memory_limit(inputs, setting, suggests_remedies=True)
    except UserError as error:
        raise UserError(f"ablate.grid, at {format_assignments(cell)}: {error}") from None
    return setting


def _compute_effects(
    grid: dict[str, list[Any]], cells: list[dict[str, Any]], cell_statistics: list[ScoreStatistics]
) -> list[dict[str, Any]]:
    """Each level's difference from its factor's first, averaged over the other factors by seed."""
    effects = []
    for factor, levels in grid.items():
        level_statistics = [
            ScoreStatistics.average(
                [
                    result
                    for cell, result in zip(cells, cell_statistics, strict=True)
                    if cell[factor] == level
                ]
            )
            for level in levels
        ]
        for level, statistics in list(zip(levels, level_statistics, strict=True))[1:]:
            difference = statistics.subtract(level_statistics[0])
            effects.append(
                {
                    "factor": factor,
                    "level": format_param_value(level),
                    "against": format_param_value(levels[0]),
                }
                | {
                    **difference.to_dict(),
                    "verdict": difference.get_verdict("better", "worse", "within noise"),
                }
            )
    return effects

"""The test scores of the ensemble, the model and the baselines."""

import textwrap

import numpy as np
from matplotlib.figure import Figure

from nodewise.evaluation.formatting import (
    format_metric_name,
    format_verdict,
    import_task_formatting,
)
from nodewise.report.figures import style
from nodewise.report.results import Results


def draw_figure(results: Results) -> Figure:
    """In the task's metric or, if that is undefined, in the first metric that is defined."""
    task, model_scores = results.dataset.task, results.summary["model"]
    metrics = (each for each in (task.metric, *task.metrics) if model_scores[each.name] is not None)
    metric = next(metrics, task.metric)
    ensemble = results.details["ensemble"]
    rows = [
        *ensemble["runs"],
        *(row | {"method": "ensemble without edges"} for row in ensemble["no_edge_runs"]),
        *results.details["runs"],
    ]
    scores_by_method: dict[str, list[float]] = {}
    for row in rows:
        if row[metric.name] is not None:
            scores_by_method.setdefault(row["method"], []).append(row[metric.name])
    colors = {
        ensemble["runs"][0]["method"]: style.BLUE,
        "ensemble without edges": style.LIGHT_BLUE,
        results.details["runs"][0]["method"]: style.GREEN,
    }

    figure = style.make_figure(8, 1.6 + 0.42 * len(scores_by_method))
    axes = figure.subplots()
    for index, (name, scores) in enumerate(scores_by_method.items()):
        mean = np.mean(scores)
        axes.barh(index, mean, 0.65, color=colors.get(name, style.GRAY))
        axes.plot(scores, [index] * len(scores), "|", color=style.BLACK, ms=9, mew=0.8)
        axes.annotate(
            f"{mean:.3f}", (max(*scores, 0), index), (5, 0), textcoords="offset points", va="center"
        )
    names = import_task_formatting(results.details).BASELINE_NAMES
    labels = [style.truncate_text(names.get(name, name)) for name in scores_by_method]
    axes.set_yticks(range(len(labels)), labels)
    style.set_score_limits(axes, metric, margin=0.09)
    axes.set_xlabel(f"test {format_metric_name(metric.name)}: the mean, and a tick for each run")
    axes.invert_yaxis()
    axes.grid(axis="x")
    verdict = format_verdict(results.summary, results.details)
    style.set_figure_title(figure, textwrap.fill(verdict, 88))
    return figure

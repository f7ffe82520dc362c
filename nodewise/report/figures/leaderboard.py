"""compare's models in order of validation score, with test scores and any classes' F1."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from nodewise.data.dataset import Dataset
from nodewise.evaluation.formatting import UNDEFINED, format_metric_name, format_score
from nodewise.report.figures import class_style, style
from nodewise.report.results import Results

MAX_SHOWN_CLASS_COUNT = 12
COLOR_BY_VERDICT = {"best": "#6FAEE5", "tied": "#CFE3F6", "better": "#7CCBA6", "worse": style.GRAY}
LABEL_BY_VERDICT = {
    "best": "best on validation",
    "tied": "tied with it",
    "better": "better on test",
    "worse": "worse on test",
}


def draw_figure(results: Results) -> Figure:
    dataset, metric = results.dataset, results.dataset.task.metric
    rows = [row for row in results.leaderboard["rows"] if row["val_score"] is not None]
    positions, height = range(len(rows)), 2.6 + 0.28 * len(rows)
    if "macro_f1" in rows[0]:
        class_indices = class_style.select_classes(dataset, MAX_SHOWN_CLASS_COUNT)
        heatmap_width = 0.5 * (len(class_indices) + 1)
        figure = style.make_figure(6.5 + heatmap_width, height)
        axes, heatmap_axes = figure.subplots(1, 2, sharey=True, width_ratios=[5, heatmap_width])
    else:
        figure, heatmap_axes = style.make_figure(8, height), None
        axes = figure.subplots()

    val_scores, test_scores, test_stds = (
        style.get_values(rows, key) for key in ("val_score", "test_score", "test_std")
    )
    colors = [COLOR_BY_VERDICT.get(row["against_best"], "none") for row in rows]
    axes.barh(positions, test_scores, 0.7, xerr=test_stds, color=colors, error_kw={"lw": 0.8})
    val_handles = axes.plot(val_scores, positions, "D", ms=4, c=style.ORANGE, label="validation")
    transform = axes.get_yaxis_transform()
    for index, row in enumerate(rows):
        text = format_score(row["test_score"])
        axes.text(0.012, index, text, va="center", fontsize=9, transform=transform)
    axes.set_yticks(positions, [style.truncate_text(row["model"]) for row in rows])
    style.set_score_limits(axes, metric, margin=0.01)
    axes.set_title(f"Test {format_metric_name(metric.name)}, with its deviation over runs")
    axes.grid(axis="x")

    if heatmap_axes:
        _draw_f1_heatmap(heatmap_axes, dataset, class_indices, rows)
    else:
        axes.invert_yaxis()  # as the heatmap does
    handles = [
        Patch(color=color, label=LABEL_BY_VERDICT[verdict])
        for verdict, color in COLOR_BY_VERDICT.items()
        if color in colors
    ]
    figure.legend(handles=[*handles, *val_handles], loc="outside lower center", ncols=5, fontsize=9)
    return figure


def _draw_f1_heatmap(
    axes: Axes, dataset: Dataset, class_indices: np.ndarray, rows: list[dict[str, Any]]
) -> None:
    names = [dataset.task.output_names[index] for index in class_indices]
    keys = ["macro_f1", *(f"f1_{name}" for name in names)]
    f1 = np.column_stack([style.get_values(rows, key) for key in keys])
    axes.imshow(f1, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    for (row, column), value in np.ndenumerate(f1):
        color = "white" if value > 0.55 else style.BLACK
        text = UNDEFINED if np.isnan(value) else f"{value:.2f}"
        axes.text(column, row, text, ha="center", va="center", color=color, fontsize=8)
    style.set_x_tick_labels(axes, ["macro", *(style.truncate_text(name, 18) for name in names)])
    axes.set_title("F1, largest classes" if len(names) < dataset.task.output_width else "F1")

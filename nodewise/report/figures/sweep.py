"""Each model's test score along a sweep, and the best model on validation at each value."""

from collections.abc import Mapping
from itertools import cycle
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np

from nodewise.evaluation.formatting import format_metric_name
from nodewise.report.figures import style


def save_sweep(key: str, leaderboards: Mapping[float, dict[str, Any]], path: Path) -> None:
    """Draw the figure and write it to `path`.

    Args:
        key: The dotted key of the swept param.
        leaderboards: The content of leaderboard.json for each value of that param.
        path: A PNG file. Its directory is created.
    """
    points_by_model: dict[str, list[tuple[float, float, float]]] = {}
    best_models = {}
    for value, leaderboard in leaderboards.items():
        rows = [
            row
            for row in leaderboard["rows"]
            if row["model"] != "ensemble" and row["val_score"] is not None
        ]
        best_models[value] = rows[0]["model"]
        for row in rows:
            point = value, row["test_score"], row["test_std"]
            points_by_model.setdefault(row["model"], []).append(point)
    colors = dict(zip(sorted(points_by_model), cycle(style.PALETTE)))

    with matplotlib.rc_context(style.RC_PARAMS):
        figure = style.make_figure(9, 5.5)
        axes = figure.subplots()
        for name, color in colors.items():
            values, means, stds = np.array(points_by_model[name], float).T
            axes.fill_between(values, means - stds, means + stds, color=color, alpha=0.15, lw=0)
            axes.plot(values, means, "o-", color=color, ms=4, label=name)
        options: Any = {"transform": axes.get_xaxis_transform(), "rotation": 30}
        for value, name in best_models.items():
            axes.text(value, 1.02, style.truncate_text(name), color=colors[name], **options)
        metric_name = format_metric_name(leaderboard["metric"])
        axes.set(xlabel=key, ylabel=f"test {metric_name}, with its deviation over runs")
        axes.grid()
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
        style.set_figure_title(figure, "The best model on validation, and every model's score")
        path.parent.mkdir(parents=True, exist_ok=True)
        figure.savefig(path, dpi=120, metadata={"Software": None})

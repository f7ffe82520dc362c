"""The ensemble's predictions against the labels of the test nodes."""

import numpy as np
from matplotlib.figure import Figure

from nodewise.evaluation.formatting import format_score
from nodewise.evaluation.regression.values import format_value
from nodewise.report.figures import style, value_style
from nodewise.report.results import Results


def draw_figure(results: Results) -> Figure:
    points, scores = value_style.get_points(results), results.summary["ensemble"]
    figure = style.make_figure(6, 6)
    axes = figure.subplots()
    value_style.draw_test_nodes(axes, results, points["label"], points["predicted"])
    values = np.r_[points["label"], points["predicted"]]
    ends = values.min(), values.max()
    axes.plot(ends, ends, "--", color=style.BLACK, lw=0.8, label="perfect prediction")
    if value_style.is_log_scaled(values):
        axes.set(xscale="log", yscale="log")
        value_style.format_ticks(axes.xaxis, axes.yaxis)
    name = value_style.get_label_name(results.dataset)
    axes.set(xlabel=f"actual {name}", ylabel=f"predicted {name}")
    axes.set_title(
        f"The ensemble on test nodes: R2 {format_score(scores['r2'])}, "
        f"MAE {format_value(scores['mae'])}"
    )
    axes.grid()
    axes.legend(loc="upper left")
    return figure

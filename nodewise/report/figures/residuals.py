"""The test nodes' residuals: against the prediction, with the interval, and as a histogram."""

import numpy as np
from matplotlib.figure import Figure

from nodewise.report.figures import style, value_style
from nodewise.report.results import Results

MAX_BIN_COUNT = 50


def draw_figure(results: Results) -> Figure:
    points = value_style.get_points(results)
    predicted, is_skewed = points["predicted"], value_style.is_log_scaled(points["predicted"])
    units = predicted if is_skewed else 1  # or the large predictions' residuals would hide the rest
    residuals = (points["label"] - predicted) / units
    figure = style.make_figure(9, 4.8)
    axes, histogram_axes = figure.subplots(1, 2, sharey=True, width_ratios=[4, 1])
    if not np.isnan(points["lower"]).any():
        order, label = np.argsort(predicted), f"{results.details['coverage']:.0%} interval"
        lower, upper = (((points[key] - predicted) / units)[order] for key in ("lower", "upper"))
        axes.fill_between(
            predicted[order], lower, upper, color=style.LIGHT_BLUE, alpha=0.5, lw=0, label=label
        )
    value_style.draw_test_nodes(axes, results, predicted, residuals)
    axes.axhline(0, color=style.BLACK, lw=0.8, label="no error")
    if is_skewed:
        axes.set_xscale("log")
        value_style.format_ticks(axes.xaxis)
    name = value_style.get_label_name(results.dataset)
    unit_text = ", as a share of predicted" * is_skewed
    axes.set(xlabel=f"predicted {name}", ylabel=f"actual minus predicted{unit_text}")
    axes.set_title("The ensemble's residuals on test nodes")
    axes.grid()
    bin_count = min(2 * int(len(residuals) ** 0.5), MAX_BIN_COUNT)
    histogram_axes.hist(residuals, bin_count, orientation="horizontal", color=style.BLUE)
    histogram_axes.set_xlabel("nodes")
    figure.legend(loc="outside lower center", ncols=3)
    return figure

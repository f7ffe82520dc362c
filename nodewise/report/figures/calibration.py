"""The reliability diagram of the test nodes."""

from typing import Any

from matplotlib.figure import Figure

from nodewise.report.figures import style
from nodewise.report.results import Results


def draw_figure(results: Results) -> Figure:
    figure = style.make_figure(5.5, 5)
    axes, errors = figure.subplots(), results.summary["calibration"]
    axes.plot([0, 1], [0, 1], "--", color=style.BLACK, lw=0.8, label="perfect calibration")
    for key, name, error, color, line_width in (
        ("before", "uncalibrated", errors["error_before"], style.ORANGE, 3.5),
        ("after", "calibrated", errors["error"], style.BLUE, 1.5),
    ):
        points, label = results.details["reliability"][key], f"{name}, error {error:.3f}"
        options: Any = {"color": color, "lw": line_width, "ms": 2 + 2 * line_width, "label": label}
        axes.plot(points["confidence"], points["accuracy"], "o-", **options)
    axes.set(xlim=(0, 1.03), ylim=(0, 1.03), xlabel="confidence", ylabel="accuracy")
    axes.set_title("The ensemble's test nodes, in equal groups")
    axes.grid()
    axes.legend(loc="lower right")
    return figure

"""The share of test nodes that the intervals cover, at each requested level."""

from matplotlib.figure import Figure

from nodewise.report.figures import style
from nodewise.report.results import Results


def draw_figure(results: Results) -> Figure:
    figure = style.make_figure(5.5, 5)
    axes, rows = figure.subplots(), results.details["coverages"]
    axes.plot([0, 1], [0, 1], "--", color=style.BLACK, lw=0.8, label="exact coverage")
    requested, observed = (style.get_values(rows, key) for key in ("requested", "observed"))
    label = "observed" if rows else "too few validation nodes for an interval"
    axes.plot(requested, observed, "o-", color=style.BLUE, label=label)
    axes.set(xlabel="evaluate.coverage", ylabel="share of labels inside their interval")
    axes.set(xlim=(0, 1.03), ylim=(0, 1.03), title="The ensemble's intervals on test nodes")
    axes.grid()
    axes.legend(loc="lower right")
    return figure

"""A learned graph filter: its weight for each hop, and its gain over the Laplacian's spectrum."""

import numpy as np
from matplotlib.figure import Figure

from nodewise.report.figures import style
from nodewise.report.results import Results


def draw_figure(results: Results) -> Figure:
    panels = {name: np.array(runs) for name, runs in results.details["filter"].items()}
    panels["spectrum"] /= np.maximum(panels["spectrum"].max(1, keepdims=True), 1e-12)
    figure = style.make_figure(max(7, 5 * len(panels)), 4)
    all_axes = figure.subplots(1, len(panels), squeeze=False)[0]
    for axes, (name, values) in zip(all_axes, panels.items(), strict=True):
        is_by_hop, point_count = name == "hops", values.shape[1]
        positions = np.arange(point_count) if is_by_hop else np.linspace(0, 2, point_count)
        axes.plot(positions, values.T, color=style.BLUE, alpha=0.25, lw=0.8)
        axes.plot(positions, values.mean(0), "o-" if is_by_hop else "-", color=style.BLUE, lw=2)
        axes.axhline(0, color=style.BLACK, lw=0.8)
        axes.grid()
        if is_by_hop:
            axes.set(title="Weight of each hop", xlabel="hop")
        else:
            label = "Laplacian eigenvalue: 0 is alike among neighbours, 2 alternates"
            axes.set(title="Gain, as a share of the largest", xlabel=label)
    name = results.summary["model"]["name"]
    style.set_figure_title(figure, f"The filter that {name} learned: each run, and their mean")
    return figure

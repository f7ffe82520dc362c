"""Loss and score by epoch."""

import numpy as np
from matplotlib.figure import Figure

from nodewise.evaluation.formatting import format_metric_name
from nodewise.report.figures import style
from nodewise.report.results import Results


def draw_figure(results: Results) -> Figure:
    curves, kept_epochs = results.details["curves"], results.details["kept_epochs"]
    metric, run_count = results.dataset.task.metric, len(kept_epochs)
    panels = {
        "Loss": {"train_loss": ("training", style.BLUE), "val_loss": ("validation", style.GREEN)},
        "Score": {
            "train_accuracy": ("training accuracy", style.BLUE),
            "val_score": (f"validation {format_metric_name(metric.name)}", style.GREEN),
            "test_accuracy": ("test accuracy", style.ORANGE),
        },
    }
    panels = {title: lines for title, lines in panels.items() if lines.keys() & curves.keys()}
    figure = style.make_figure(max(7, 5 * len(panels)), 4)
    all_axes = figure.subplots(1, len(panels), squeeze=False)[0]
    for axes, (title, lines) in zip(all_axes, panels.items(), strict=True):
        for key, (label, color) in lines.items():
            if curve := curves.get(key):
                epochs = np.arange(1, len(curve["mean"]) + 1)
                axes.fill_between(epochs, curve["low"], curve["high"], color=color, alpha=0.2, lw=0)
                axes.plot(epochs, curve["mean"], color=color, label=label)
        heights, transform = [0.02] * run_count, axes.get_xaxis_transform()
        axes.plot(kept_epochs, heights, "|", c=style.BLACK, transform=transform, label="kept epoch")
        axes.set(title=title, xlabel="epoch")
        axes.grid()
        is_decreasing = title == "Loss" or metric.direction < 0
        axes.legend(loc="upper right" if is_decreasing else "lower right", borderaxespad=1)
    runs = f"mean and range of {run_count} runs, while they last" if run_count > 1 else "one run"
    style.set_figure_title(figure, f"Training {results.summary['model']['name']}: {runs}")
    return figure

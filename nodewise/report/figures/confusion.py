"""The confusion matrix of the test nodes."""

import numpy as np
from matplotlib.figure import Figure

from nodewise.report.figures import class_style, style
from nodewise.report.results import Results

MAX_ANNOTATED_CLASS_COUNT = 15


def draw_figure(results: Results) -> Figure:
    dataset, counts = results.dataset, np.array(results.details["confusion"])
    class_indices = class_style.select_classes(dataset)
    submatrix = np.ix_(class_indices, class_indices)
    shares = (counts / np.maximum(counts.sum(1, keepdims=True), 1e-9))[submatrix]
    names = [style.truncate_text(dataset.task.output_names[index]) for index in class_indices]
    is_annotated = len(names) <= MAX_ANNOTATED_CLASS_COUNT

    height = min(4 + 0.4 * len(names), 10.5)
    figure = style.make_figure(height + 1, height)
    axes = figure.subplots()
    image = axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    figure.colorbar(image, shrink=0.6, label="share of the true class")
    style.set_x_tick_labels(axes, names)
    axes.set_yticks(range(len(names)), names)
    axes.tick_params(labelsize=10 if is_annotated else 8)
    if is_annotated:
        for (row, column), count in np.ndenumerate(counts[submatrix]):
            color = "white" if shares[row, column] > 0.55 else style.BLACK
            text = f"{count:,.0f}" if count >= 10 else f"{round(count, 1):g}"
            axes.text(column, row, text, ha="center", va="center", color=color, fontsize=9)
    title = "The ensemble on test nodes"
    if len(results.details["ensemble"]["runs"]) > 1:
        title += ", mean over test sets"
    title += class_style.format_title_suffix(dataset)
    axes.set(xlabel="predicted", ylabel="true", title=title)
    return figure

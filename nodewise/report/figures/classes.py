"""The ensemble's precision, recall, F1 and label-set coverage for each class."""

from matplotlib.figure import Figure

from nodewise.report.figures import class_style, style
from nodewise.report.results import Results


def draw_figure(results: Results) -> Figure:
    dataset = results.dataset
    rows = [results.details["classes"][index] for index in class_style.select_classes(dataset)]
    figure = style.make_figure(8, 2 + 0.24 * len(rows))
    axes = figure.subplots()
    positions = range(len(rows))
    f1, f1_std = (style.get_values(rows, key) for key in ("f1", "f1_std"))
    has_deviation = len(results.details["ensemble"]["runs"]) > 1
    axes.barh(
        positions,
        f1,
        0.7,
        xerr=f1_std if has_deviation else None,
        color=style.LIGHT_BLUE,
        ecolor=style.BLUE,
        label="F1 ± deviation over test sets" if has_deviation else "F1",
    )
    for key, marker, color in (
        ("precision", "o", style.ORANGE),
        ("recall", "x", style.BLACK),
        ("coverage", "d", style.GREEN),
    ):
        label = "label-set coverage" if key == "coverage" else key
        axes.plot(style.get_values(rows, key), positions, marker, color=color, ms=5, label=label)
    for index, row in enumerate(rows):
        if row["f1"] is None:
            axes.text(0.01, index, "no test node", va="center", color=style.BLACK, fontsize=9)
    labels = [f"{style.truncate_text(row['class'])} ({row['support']:,g})" for row in rows]
    axes.set_yticks(positions, labels)
    axes.set(xlim=(-0.02, 1.02), ylim=(len(rows) - 0.5, -0.5))
    suffix = class_style.format_title_suffix(dataset)
    axes.set_title(f"The ensemble by class (test nodes in brackets){suffix}")
    axes.grid(axis="x")
    figure.legend(loc="outside lower center", ncols=4)
    return figure

"""Which classes the figures show, and their colours and legend."""

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from scipy import sparse

from nodewise.data.dataset import Dataset
from nodewise.evaluation.classification.landmarks import find_class_hubs
from nodewise.report.figures import style

MAX_SHOWN_CLASS_COUNT = 40
MAX_LEGEND_ROW_COUNT = 24


def select_classes(dataset: Dataset, max_count: int = MAX_SHOWN_CLASS_COUNT) -> np.ndarray:
    """The sorted indices of the `max_count` largest classes."""
    sizes = np.bincount(dataset.labels[dataset.is_labelled], minlength=dataset.task.output_width)
    return np.sort(np.argsort(-sizes, kind="stable")[:max_count])


def format_title_suffix(dataset: Dataset) -> str:
    """A note that classes are omitted, or "" if all are shown."""
    class_count = dataset.task.output_width
    if class_count <= MAX_SHOWN_CLASS_COUNT:
        return ""
    return f", the {MAX_SHOWN_CLASS_COUNT} largest of {class_count} classes"


def make_class_colors(dataset: Dataset) -> np.ndarray:
    """RGBA rows, indexed by label. Omitted classes are grey, as is the row for UNLABELLED (-1)."""
    class_indices = select_classes(dataset)
    large_palette = [*colormaps["tab20"](range(20)), *colormaps["tab20b"](range(20))]
    large_palette[14:16] = to_rgba_array(["black", "#00E0A0"])  # replaces the two greys
    palette = style.PALETTE if len(class_indices) <= len(style.PALETTE) else large_palette
    colors = to_rgba_array([style.GRAY] * (dataset.task.output_width + 1))
    colors[class_indices] = to_rgba_array(palette)[: len(class_indices)]
    return colors


def make_node_colors(dataset: Dataset, nodes: np.ndarray) -> np.ndarray:
    return make_class_colors(dataset)[dataset.labels[nodes]]


def select_hubs(dataset: Dataset, simple_graph: sparse.csr_array) -> list[int]:
    """The node of highest degree in each class that is shown."""
    class_indices, hubs = select_classes(dataset), find_class_hubs(dataset, simple_graph)
    return [node for node in hubs if dataset.labels[node] in class_indices]


def make_scatter_axes(dataset: Dataset) -> tuple[Figure, Axes]:
    """Hidden axes for a scatter plot of nodes, in a figure with space for the class legend."""
    return style.make_hidden_axes(11.5 if dataset.task.output_width > 20 else 9)


def add_legend(axes: Axes, dataset: Dataset, extra_handles: dict[str, Line2D]) -> None:
    """`extra_handles` follow the classes. Their keys are their labels."""
    colors, names = make_class_colors(dataset), dataset.task.output_names
    entries = [
        (style.truncate_text(names[index]), style.make_legend_handle("o", colors[index]))
        for index in select_classes(dataset)
    ]
    omits_classes = len(entries) < len(names)
    if omits_classes or not dataset.is_labelled.all():
        label = "other" if omits_classes else "unlabelled"
        entries.append((label, style.make_legend_handle("o", style.GRAY)))
    labels, handles = zip(*entries, *extra_handles.items(), strict=True)
    has_two_columns = len(labels) > MAX_LEGEND_ROW_COUNT
    axes.legend(
        handles,
        labels,
        loc="upper left",
        bbox_to_anchor=(1, 1),
        ncols=2 if has_two_columns else 1,
        fontsize=8 if has_two_columns else 10,
        columnspacing=0.6,
        handletextpad=0.2,
    )

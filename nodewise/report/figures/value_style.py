"""The colours, legend and axes of a numeric label."""

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LogNorm, Normalize
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, NullFormatter
from scipy import sparse

from nodewise.data.dataset import Dataset
from nodewise.evaluation.regression.values import format_value
from nodewise.report.figures import style
from nodewise.report.results import Results

COLOR_QUANTILES = (0.02, 0.98)  # so that a few extreme labels do not take up the colour scale
HUB_COUNT = 3
MIN_LOG_SCALE_RATIO = 20  # of the largest value to the median


def make_node_colors(dataset: Dataset, nodes: np.ndarray) -> np.ndarray:
    return _make_color_scale(dataset).to_rgba(dataset.labels[nodes])


def select_hubs(dataset: Dataset, simple_graph: sparse.csr_array) -> list[int]:
    """The node of highest degree among the low, the middle and the high labels."""
    nodes, degrees = np.flatnonzero(dataset.is_labelled), np.diff(simple_graph.indptr)
    parts = np.array_split(nodes[np.argsort(dataset.labels[nodes], kind="stable")], HUB_COUNT)
    return [int(part[degrees[part].argmax()]) for part in parts if len(part)]


def make_scatter_axes(dataset: Dataset) -> tuple[Figure, Axes]:
    return style.make_hidden_axes(9)


def add_legend(axes: Axes, dataset: Dataset, extra_handles: dict[str, Line2D]) -> None:
    """A colour bar, and below the axes `extra_handles`, whose keys are their labels."""
    scale, name = _make_color_scale(dataset), get_label_name(dataset)
    colorbar = axes.figure.colorbar(scale, ax=axes, shrink=0.6, extend="both", label=name)
    format_ticks(colorbar.ax.yaxis)
    handles = dict(extra_handles)
    if not dataset.is_labelled.all():
        handles["unlabelled"] = style.make_legend_handle("o", style.GRAY)
    axes.legend(handles.values(), handles, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=4)


def get_label_name(dataset: Dataset) -> str:
    return style.truncate_text(dataset.task.output_names[0])


def get_points(results: Results) -> dict[str, np.ndarray]:
    """`label`, `predicted`, `lower` and `upper` for the test nodes, or a sample of them."""
    return {key: np.array(values, float) for key, values in results.details["points"].items()}


def draw_test_nodes(axes: Axes, results: Results, x: np.ndarray, y: np.ndarray) -> None:
    """`x` and `y` have a value for each of `get_points`. A missed interval has its own colour."""
    points, size = get_points(results), np.clip(6000 / len(x), 6, 36)
    is_missed = (points["label"] < points["lower"]) | (points["label"] > points["upper"])
    axes.scatter(x[~is_missed], y[~is_missed], size, style.BLUE, alpha=0.6, lw=0)
    if is_missed.any():
        label = f"outside its {results.details['coverage']:.0%} interval"
        axes.scatter(x[is_missed], y[is_missed], size, style.ORANGE, lw=0, label=label)


def is_log_scaled(values: np.ndarray) -> bool:
    """Whether `values` are positive, and so skewed that a linear axis would hide most of them."""
    return bool(values.min() > 0 and values.max() > MIN_LOG_SCALE_RATIO * np.median(values))


def format_ticks(*axis_list: Axis) -> None:
    """Plain numbers on logarithmic axes, whose default labels need the disabled math text."""
    for axis in axis_list:
        if axis.get_scale() == "log":
            axis.set_major_formatter(FuncFormatter(lambda value, _: format_value(value)))
            axis.set_minor_formatter(NullFormatter())


def _make_color_scale(dataset: Dataset) -> ScalarMappable:
    labels = dataset.labels[dataset.is_labelled]
    low, high = np.quantile(labels, COLOR_QUANTILES)
    limits = (low, high) if low < high else (labels.min(), labels.max())
    norm = LogNorm(*limits) if is_log_scaled(labels) else Normalize(*limits)
    return ScalarMappable(norm, colormaps["viridis"].with_extremes(bad=style.GRAY))

"""The colours, text rules and drawing functions that all figures share."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke

from nodewise.data.task import Metric

BLUE, ORANGE, GREEN, GRAY, BLACK = "#3B8BD4", "#D85A30", "#2E9E6B", "#B8BCC2", "#22262B"
LIGHT_BLUE = "#BFD9F2"
PALETTE = [BLUE, ORANGE, GREEN, "#8E62C9", "#E3B11F", "#D6569B", "#7A5843", "#25B7C4", "#8AA62B"]
TEXT_OUTLINE = [withStroke(linewidth=2.5, foreground="white")]
RC_PARAMS: Any = {
    "text.parse_math": False,  # users' names stay text
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.axisbelow": True,
    "grid.color": "#E6E8EB",
    "legend.frameon": False,
}


def make_figure(width: float, height: float) -> Figure:
    """`width` and `height` are in inches."""
    return Figure((width, height), layout="constrained")


def make_hidden_axes(width: float) -> tuple[Figure, Axes]:
    """For a scatter plot of nodes. `width` is in inches."""
    figure = make_figure(width, 6.5)
    axes = figure.subplots()
    axes.set_axis_off()
    return figure, axes


def set_figure_title(figure: Figure, title: str) -> None:
    figure.suptitle(title, x=0.01, ha="left")


def set_score_limits(axes: Axes, metric: Metric, margin: float) -> None:
    """Limit the x axis to the finite bounds of `metric`, and to the data on an unbounded side.

    `margin` extends the right side, as a share of the range.
    """
    low, high = np.where(np.isfinite(metric.bounds), metric.bounds, axes.get_xlim())
    axes.set_xlim(low, high + margin * (high - low))


def get_values(rows: list[dict[str, Any]], key: str) -> np.ndarray:
    """One value for each row. An undefined score becomes NaN, which matplotlib does not draw."""
    return np.array([row[key] for row in rows], float)


def truncate_text(text: str, max_length: int = 26) -> str:
    """Omit the middle, since long names usually differ at the start or the end."""
    text, half = " ".join(text.split()), max_length // 2
    return text if len(text) <= max_length else f"{text[:half]}…{text[-(half - 1) :]}"


def set_x_tick_labels(axes: Axes, labels: list[str]) -> None:
    rotation: Any = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    axes.set_xticks(range(len(labels)), labels, **rotation if max(map(len, labels)) > 2 else {})


def make_legend_handle(marker: str, face_color: Any, edge_color: Any = "none") -> Line2D:
    return Line2D([], [], marker=marker, ls="", ms=8, mfc=face_color, mec=edge_color)


def compute_marker_size(node_count: int) -> float:
    return float(np.clip(12_000 / node_count, 6, 300))


def draw_points(axes: Axes, points: np.ndarray, size: float, colors: Any, **options: Any) -> None:
    """`points` has two columns. `options` go to `Axes.scatter`."""
    axes.scatter(points[:, 0], points[:, 1], size, colors, **options)

"""A t-SNE of the model's embedding: its last hidden layer, or else its outputs."""

import numpy as np
from matplotlib.figure import Figure

from nodewise.data.dataset import PRIMARY_SPLIT, TEST, TRAIN
from nodewise.report.figures import style
from nodewise.report.figures.label_style import get_label_style
from nodewise.report.figures.tsne import project_to_plane
from nodewise.report.results import Results


def draw_figure(results: Results) -> Figure:
    dataset, settings = results.dataset, results.settings
    label_style, boundary = get_label_style(dataset), results.details.get("boundary_node")
    sample_size = min(len(dataset), settings.embedding_nodes)
    nodes = np.random.default_rng(settings.seed).choice(len(dataset), sample_size, replace=False)
    if boundary:
        nodes = np.r_[boundary["index"], nodes[nodes != boundary["index"]]][:sample_size]
    points = project_to_plane(results.embedding[nodes], settings.seed)
    colors = label_style.make_node_colors(dataset, nodes)

    figure, axes = label_style.make_scatter_axes(dataset)
    subsets = dataset.splits[PRIMARY_SPLIT, nodes]
    size = min(style.compute_marker_size(sample_size) * 3, 110)
    handles = {}
    for label, mask, marker, scale, edge_color in (
        ("other nodes", (subsets != TRAIN) & (subsets != TEST), "s", 0.2, "none"),
        ("training nodes", subsets == TRAIN, "o", 1, style.BLACK),
        ("test nodes", subsets == TEST, "^", 1, "white"),
    ):
        if mask.any():
            options = {"marker": marker, "edgecolors": edge_color, "lw": 0.4}
            style.draw_points(axes, points[mask], size * scale, colors[mask], **options)
            handles[label] = style.make_legend_handle(marker, "none", style.BLACK)
    label_style.add_legend(axes, dataset, handles)

    title = f"{results.summary['model']['name']}: t-SNE of the {results.details['embedding']}"
    if sample_size < len(dataset):
        title += f", a sample of {sample_size:,} of {len(dataset):,} nodes"
    if boundary:
        style.draw_points(
            axes, points[:1], 330, colors[:1], marker="*", edgecolors=style.BLACK, lw=1
        )
        axes.annotate(
            "boundary node" + f" {style.truncate_text(boundary['id'])}" * results.shows_ids,
            points[0],
            (0, 14),
            textcoords="offset points",
            ha="center",
            path_effects=style.TEXT_OUTLINE,
        )
        names = [style.truncate_text(boundary[key]) for key in ("class", "nearest_to")]
        title += "\nThe boundary node is the {} node nearest {}".format(*names)
    axes.set_title(title)
    return figure

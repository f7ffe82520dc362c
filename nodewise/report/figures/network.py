"""The graph in a spring layout. A few nodes of high degree, the hubs, are outlined."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from scipy import sparse

from nodewise.data.matrices import to_simple_graph
from nodewise.report.figures import style
from nodewise.report.figures.label_style import get_label_style
from nodewise.report.figures.layout import compute_spring_layout
from nodewise.report.results import Results

MAX_EDGES_PER_NODE = 5
MAX_SMALL_NODE_COUNT = 60  # up to this count, every node is annotated with its id
MAX_ANNOTATED_HUB_COUNT = 12
RESTART_PROBABILITY = 0.1


def draw_figure(results: Results) -> Figure:
    dataset, settings = results.dataset, results.settings
    generator = np.random.default_rng(settings.seed)
    simple_graph = to_simple_graph(dataset.graph.adjacency)
    label_style = get_label_style(dataset)
    hubs = label_style.select_hubs(dataset, simple_graph)
    nodes = sample_nodes(simple_graph, hubs, settings.graph_nodes, generator)
    edges = np.column_stack(sparse.triu(simple_graph[nodes][:, nodes]).coords)
    edges = generator.permutation(edges)[: MAX_EDGES_PER_NODE * settings.graph_nodes]
    points = compute_spring_layout(len(nodes), edges, settings.seed)

    figure, axes = label_style.make_scatter_axes(dataset)
    size, is_small = style.compute_marker_size(len(nodes)), len(nodes) <= MAX_SMALL_NODE_COUNT
    colors = label_style.make_node_colors(dataset, nodes)
    is_hub = np.isin(nodes, hubs)
    axes.add_collection(
        LineCollection(list(points[edges]), colors=style.GRAY, lw=1 if is_small else 0.4, zorder=1)
    )
    style.draw_points(axes, points, size, colors, edgecolors="white", lw=0.4)
    hub_size = size * 1.3 + 70
    style.draw_points(axes, points[is_hub], hub_size, colors[is_hub], edgecolors=style.BLACK, lw=2)
    if results.shows_ids:
        hub_indices = np.flatnonzero(is_hub)[:MAX_ANNOTATED_HUB_COUNT]
        for index in range(len(nodes)) if is_small else hub_indices:
            _annotate_node(axes, dataset.graph.ids[nodes[index]], points[index], is_small)

    hub_handle = style.make_legend_handle("o", "none", style.BLACK)
    label_style.add_legend(axes, dataset, {"best connected": hub_handle})
    edge_count = simple_graph.nnz // 2
    title = f"{style.truncate_text(dataset.name)}: {len(dataset):,} nodes, {edge_count:,} edges"
    if len(nodes) < len(dataset) or len(edges) < edge_count:
        title += f"\nA sample around the ringed nodes: {len(nodes):,} nodes, {len(edges):,} edges"
    axes.set_title(title)
    return figure


def sample_nodes(
    simple_graph: sparse.csr_array,
    start_nodes: list[int],
    max_count: int,
    generator: np.random.Generator,
) -> np.ndarray:
    """The sorted indices of up to `max_count` nodes, from random walks with restart.

    A uniform sample would have almost no edges. It is used only if the walks reach too few nodes.
    """
    node_count, offsets = simple_graph.shape[0], simple_graph.indptr
    if node_count <= max_count:
        return np.arange(node_count)
    visited, current_nodes = dict.fromkeys(start_nodes), np.array(start_nodes)
    for _ in range(20 * max_count):
        if len(visited) >= max_count:
            break
        for index, node in enumerate(current_nodes):
            neighbors = simple_graph.indices[offsets[node] : offsets[node + 1]]
            if not len(neighbors) or generator.random() < RESTART_PROBABILITY:
                current_nodes[index] = start_nodes[index]
            else:
                current_nodes[index] = neighbors[generator.integers(len(neighbors))]
        visited |= dict.fromkeys(current_nodes.tolist())
    visited |= dict.fromkeys(generator.choice(node_count, max_count, replace=False).tolist())
    return np.sort(list(visited)[:max_count])


def _annotate_node(axes: Axes, node_id: str, point: np.ndarray, has_large_marker: bool) -> None:
    text = style.truncate_text(node_id, 16)
    is_inside = has_large_marker and len(text) <= 2
    axes.annotate(
        text,
        tuple(point),
        (0, 0 if is_inside else 13),
        textcoords="offset points",
        ha="center",
        va="center",
        fontsize=9,
        color="white" if is_inside else style.BLACK,
        path_effects=[] if is_inside else style.TEXT_OUTLINE,
    )

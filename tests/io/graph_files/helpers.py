"""Builders and readers of small graph files."""

from nodewise.io.reader import read_dataset
from nodewise.io.spec import TableSource


def read_source(directory, **flags):
    """Return the dataset and the text of the report."""
    result = read_dataset(TableSource(kind="tables", **flags), directory)
    return result.dataset, "\n".join(result.report_lines)


def get_weights(dataset):
    """Return each edge's weight, keyed by its source id and target id concatenated."""
    entries = dataset.graph.adjacency.tocoo()
    return {
        dataset.graph.ids[source] + dataset.graph.ids[target]: weight
        for target, source, weight in zip(*entries.coords, entries.data, strict=True)
    }


def read_graph(directory, name, content, **flags):
    (directory / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_source(directory, graph=name, **{"label": "kind", **flags})


def make_graphml(body, keys="", edge_default="directed"):
    nodes = "".join(
        f'<node id="{node}"><data key="k">{kind}</data></node>'
        for node, kind in zip("abcd", "xxyy", strict=True)
    )
    return (
        '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
        f'<key id="k" for="node" attr.name="kind" attr.type="string"/>{keys}'
        f'<graph edgedefault="{edge_default}">{nodes}{body}</graph></graphml>'
    )


def make_gexf(edges="", attributes="", values=("",) * 4, namespace="http://gexf.net/1.3"):
    nodes = "".join(
        f'<node id="{node}"><attvalues><attvalue for="k" value="{kind}"/>{value}</attvalues></node>'
        for node, kind, value in zip("abcd", "xxyy", values, strict=True)
    )
    return (
        f'<gexf xmlns="{namespace}"><graph defaultedgetype="directed"><attributes class="node">'
        f'<attribute id="k" title="kind" type="string"/>{attributes}</attributes>'
        f"<nodes>{nodes}</nodes><edges>{edges}</edges></graph></gexf>"
    )


def make_gml(body="", values=("",) * 4):
    nodes = "".join(
        f'node [ id {index} kind "{kind}" {value} ]\n'
        for index, (kind, value) in enumerate(zip("xxyy", values, strict=True))
    )
    return f"graph [\n{nodes}{body}\n]"

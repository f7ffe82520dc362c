import networkx as nx
import numpy as np
import pandas as pd
import pytest

from nodewise import api
from tests.api.inputs import read_frames
from tests.tables import assert_same_dataset, read_tables


def test_frames_and_networkx_give_the_same_dataset_as_files(tmp_path):
    nodes, edges = read_frames()
    network = nx.from_pandas_edgelist(edges)
    nx.set_node_attributes(network, nodes.set_index("id").to_dict("index"))
    for source in (
        api.from_frames(nodes, edges, label="segment"),
        api.from_frames(nodes.set_index("id").rename_axis(None), edges, label="segment"),
        api.from_frames(nodes.astype({"plan": "category"}).set_index("id"), edges, label="segment"),
        api.from_networkx(network, label="segment"),
    ):
        assert_same_dataset(source.read()[0], read_tables(tmp_path))


@pytest.mark.parametrize("missing_value", [None, np.nan, pd.NA])
def test_missing_value_is_unlabelled(missing_value):
    labels = pd.Series([missing_value, *[1, 2] * 5], dtype=object)
    for column in (labels, labels.astype("Int64"), labels.astype("Float64")):
        dataset = api.from_frames(pd.DataFrame({"y": column})).read()[0]
        assert (dataset.task.output_names, dataset.labels[0]) == (("1", "2"), -1)
    network = nx.path_graph(11)
    nx.set_node_attributes(network, labels.to_dict(), "y")
    assert api.from_networkx(network).read()[0].task.output_names == ("1", "2")

from operator import attrgetter

import numpy as np
import pandas as pd
import pytest
import torch
from pandas.testing import assert_frame_equal
from torch_geometric.data import Data

from nodewise import api
from nodewise.data.matrices import to_dense
from tests.helpers import make_irregular_dataset, prepare_data
from tests.tables import HEADER, format_csv, make_edge_rows, make_node_rows, read_tables

SETTINGS = {"runs.count": 1, "train.max_epochs": 20, "ensemble.members": ["model"]}
NODES = pd.DataFrame(make_node_rows(), columns=HEADER)
EDGES = pd.DataFrame([*make_edge_rows(), ["n0", "n0"]], columns=["source", "target"])
WEIGHTS = np.random.default_rng(0).lognormal(size=len(EDGES))


def read_prepared_data(directory, weights):
    edges = EDGES.assign(weight=weights)
    return prepare_data(
        read_tables(directory, format_csv([HEADER, *make_node_rows()]), edges.to_csv(index=False))
    )


@pytest.mark.parametrize("factor", [1e-60, 1e-4, 1 / 3, 1e20])
def test_adjacency_is_independent_of_weight_unit(tmp_path, factor):
    expected, scaled = (read_prepared_data(tmp_path, WEIGHTS * f) for f in (1, factor))
    for get_matrix in map(attrgetter, ("dataset.graph.adjacency", "features.normalized_adjacency")):
        assert np.array_equal(to_dense(get_matrix(scaled)), to_dense(get_matrix(expected)))


def test_equal_weights_give_the_unweighted_graph(tmp_path):
    assert set(read_prepared_data(tmp_path, 0.001).dataset.graph.adjacency.data) == {1}


def test_new_edges_are_in_the_unit_of_the_training_graph():
    new_node = NODES[:1].assign(id="new")

    def predict_new_node(factor, new_weight):
        edges = EDGES.assign(weight=WEIGHTS * factor)
        model = api.fit(api.from_frames(NODES, edges, label="segment"), SETTINGS)
        edge = pd.DataFrame({"source": ["new"], "target": ["n1"], "weight": new_weight * factor})
        attached = model.predict(api.from_frames(new_node, edge))
        full_graph_table = model.predict(
            api.from_frames(pd.concat([NODES, new_node]), pd.concat([edges, edge]))
        )
        expected = full_graph_table.set_index("id").p_north["new"]
        assert attached.p_north.item() == pytest.approx(expected, abs=2e-4)
        unweighted = model.predict(api.from_frames(new_node, edge, weight="none"))
        return attached.p_north.item(), unweighted.p_north.item()

    assert predict_new_node(1e-4, 30) == predict_new_node(1, 30)
    assert predict_new_node(1, 0.01)[0] != predict_new_node(1, 30)[0]


def test_pyg_weights_give_the_same_predictions_in_any_unit():
    dataset, edges, weights = make_irregular_dataset(0)
    arrays = {"x": dataset.graph.vectors, "y": dataset.labels, "edge_index": edges}
    tensors = {name: torch.tensor(array) for name, array in arrays.items()}
    sources = (
        api.from_pyg(Data(**tensors, edge_weight=torch.tensor(weights * f))) for f in (1, 1e-4)
    )
    tables = (api.fit(source, SETTINGS).predict().filter(regex="^p_") for source in sources)
    assert_frame_equal(*tables, atol=5e-4)  # float32 weights round differently in each unit

import numpy as np
import pytest
import torch
from torch_geometric.data import Data

from nodewise import api
from tests.helpers import make_numeric_dataset

SETTINGS = {"model.name": "logreg", "ensemble.members": ["model", "graph_linear"], "runs.count": 5}


def make_source(y, **options):
    graph = make_numeric_dataset(100).graph
    edge_index = torch.tensor(np.array(graph.adjacency.tocoo().coords))
    return api.from_pyg(Data(torch.tensor(graph.vectors), edge_index, y=y), **options)


@pytest.mark.slow
def test_pyg_numbers_are_fitted_saved_and_predicted(tmp_path, monkeypatch):
    monkeypatch.setenv("NODEWISE_JOBS", "1")
    labels = make_numeric_dataset(100).labels
    source = make_source(torch.tensor(np.r_[np.nan, labels[1:]]))
    model = api.fit(source, SETTINGS)
    table = model.predict()
    assert list(table) == ["id", "split", "label", "predicted", "lower", "upper", "flag"]
    assert np.corrcoef(table["predicted"], labels)[0, 1] > 0.9
    model.save(tmp_path / "model")
    loaded = api.load(tmp_path / "model", training_graph=source)
    assert loaded.predict(source).equals(table)
    narrow = loaded.predict(make_source(None), coverage=0.5)
    assert narrow["predicted"].equals(table["predicted"])
    assert (narrow["upper"] < table["upper"]).all()
    with pytest.raises(api.UserError, match="Pass task='regression'"):
        loaded.predict(make_source(torch.arange(100) % 2))


def test_whole_numbers_are_classes_unless_the_task_is_named():
    y = torch.arange(100) % 7
    assert make_source(y).read()[0].task.name == "classification"
    assert make_source(y, task="regression").read()[0].labels.tolist() == y.tolist()
    with pytest.raises(api.UserError, match="regression"):
        make_source(y, task="regresion")
    with pytest.raises(api.UserError, match="one finite number"):
        make_source(torch.full((100,), torch.inf), task="regression")

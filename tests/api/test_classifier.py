import re

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from torch_geometric.data import Data

from benchmarks.project import ROOT
from nodewise import api
from nodewise.config.keys import flatten_keys
from nodewise.config.schema import Params
from nodewise.data import artifacts
from nodewise.data.dataset import PRIMARY_SPLIT
from nodewise.migrations import load_artifact
from nodewise.pipeline.train import train_model
from tests.api.inputs import ONE_RUN, convert_to_pyg, read_frames
from tests.helpers import make_irregular_dataset, prepare_data


@pytest.mark.slow
def test_documented_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace, page = {}, (ROOT / "docs/python.md").read_text()
    for block in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(block, namespace)
    assert len(namespace["table"]) == 34
    assert (tmp_path / "club.safetensors").exists()


def test_fit_evaluate_predict_save_and_load(tmp_path):
    source = api.from_frames(*read_frames(), label="segment")
    model = api.fit(source, ONE_RUN)
    table, summary = model.predict(), model.evaluate()
    test_rows = table[table.split == "test"]
    assert summary["ensemble"]["accuracy"] == (test_rows.label == test_rows.predicted).mean()
    assert summary["graph_gain"]["verdict"] in ("helps", "unclear")

    new_node = read_frames()[0].iloc[:1].assign(id="new").drop(columns="segment")
    new_edge = pd.DataFrame({"source": ["new"], "target": ["n2"]})
    assert model.predict(api.from_frames(new_node, new_edge)).predicted.item() == "Zürich"

    model.save(tmp_path / "model")
    loaded = api.load(tmp_path / "model")
    pd.testing.assert_frame_equal(loaded.predict(source), table)
    with pytest.raises(api.UserError, match="needs the training graph"):
        loaded.evaluate()
    with pytest.raises(api.UserError, match="Did you mean layers"):
        api.fit(source, {"model.layer": 3})


@pytest.mark.parametrize("reverse", [False, True])
def test_node_attached_to_a_directed_graph_is_scored_as_in_the_full_graph(reverse):
    nodes, edges = read_frames()
    settings = ONE_RUN | {"preprocess": {"symmetric": False, "reverse": reverse}}
    model = api.fit(api.from_frames(nodes, edges, label="segment"), settings)
    new_node = nodes.iloc[:1].assign(id="new")
    new_edges = pd.DataFrame({"source": ["new", "n5"], "target": ["n2", "new"]})
    table = model.predict(api.from_frames(new_node, new_edges))
    full_source = api.from_frames(pd.concat([nodes, new_node]), pd.concat([edges, new_edges]))
    expected = model.predict(full_source).set_index("id").p_north["new"]
    assert table.p_north.item() == pytest.approx(expected, abs=2e-4)


@pytest.mark.parametrize("settings", [{}, {"model.layers": 3, "model.gcn.bias": False}])
def test_exported_pyg_layers_give_the_same_logits(settings):
    raw_dataset = make_irregular_dataset(0)[0]
    data = convert_to_pyg(raw_dataset)
    model = api.fit(api.from_pyg(data), ONE_RUN | settings)
    params = Params().with_values(flatten_keys(ONE_RUN | settings))
    hidden = data.x
    for index, layer in enumerate(model.to_pyg()):
        hidden = layer(hidden.relu() if index else hidden, data.edge_index, data.edge_weight)
    predictions = train_model(*prepare_data(raw_dataset), params).predictions
    expected = np.log(predictions.average_runs(PRIMARY_SPLIT))
    assert np.allclose(hidden.log_softmax(1).detach(), expected, atol=1e-5)
    unlabelled_data = Data(data.x, data.edge_index, edge_weight=data.edge_weight)
    table = model.predict(api.from_pyg(unlabelled_data))
    assert table.predicted.tolist() == model.predict().predicted.tolist()


def test_unsupported_export_and_invalid_pyg_data_are_refused():
    data = convert_to_pyg(make_irregular_dataset(0)[0])
    model = api.fit(api.from_pyg(data), ONE_RUN | {"model.gcn.skip": True})
    with pytest.raises(api.UserError, match="only a gcn"):
        model.to_pyg()
    with pytest.raises(api.UserError, match="takes 7 features"):
        model.predict(api.from_pyg(Data(data.x[:, :2], data.edge_index)))
    with pytest.raises(api.UserError, match="finite"):
        api.from_pyg(Data(data.x * np.nan, data.edge_index))
    with pytest.raises(api.UserError, match="edge_index must"):
        api.from_pyg(Data(data.x, data.edge_index + 50))


@pytest.mark.parametrize("key", ["run_predictors/params", "members/model/params"])
def test_model_file_cannot_cause_an_import(tmp_path, key):
    content = load_artifact(ROOT / "tests/fixtures/format_1/people.safetensors", "model")
    content[key] = content[key] | {"model": content[key]["model"] | {"name": "unnamed_module:Net"}}
    artifacts.save(tmp_path / "model", "model", **content)
    with pytest.raises(api.UserError, match="imported only if you name it"):
        api.load(tmp_path / "model")


def test_argument_type_error_names_the_type():
    club = nx.karate_club_graph()
    model = api.fit(api.from_networkx(club, label="club"), ONE_RUN)
    for function, argument in (
        (model.predict, pd.DataFrame()),
        (api.fit, club),
        (api.from_frames, "people.csv"),
        (api.from_networkx, pd.DataFrame()),
        (api.from_pyg, club),
    ):
        with pytest.raises(api.UserError, match=f", not {type(argument).__name__}"):
            function(argument)

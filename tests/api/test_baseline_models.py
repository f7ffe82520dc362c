"""A baseline as `model.name`, through fit, evaluate, save, load and predict."""

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from nodewise import api
from tests.api.inputs import MODEL_ONLY, convert_to_pyg, read_frames
from tests.helpers import make_irregular_dataset, requires_gensim

NODES, EDGES = read_frames()
SOURCE = api.from_frames(NODES, EDGES, label="segment")
PARTLY_LABELLED_NODES = NODES.assign(segment=NODES.segment.where(NODES.index < 20, ""))
NEW_NODE = NODES[:1].assign(id="new")
NEW_SOURCE = api.from_frames(NEW_NODE, pd.DataFrame({"source": ["new"], "target": ["n2"]}))


def fit_and_save(directory, name, source=SOURCE, **sections):
    model = api.fit(source, {"model.name": name, "runs.count": 2, **MODEL_ONLY, **sections})
    model.save(directory / "model")
    return model


@pytest.mark.parametrize("name", ["majority", "logreg", "trees", "label_propagation"])
@pytest.mark.parametrize("columns", [NODES.columns, ["id", "segment"]], ids=["columns", "none"])
def test_loaded_model_scores_the_training_graph_and_attached_nodes(tmp_path, name, columns):
    source = api.from_frames(NODES[columns], EDGES, label="segment")
    model = fit_and_save(tmp_path, name, source)
    loaded = api.load(tmp_path / "model", training_graph=source)
    assert_frame_equal(loaded.predict(source), model.predict())
    assert_frame_equal(loaded.predict(NEW_SOURCE), model.predict(NEW_SOURCE))
    assert loaded.predict(NEW_SOURCE).id.tolist() == ["new"]


def test_model_has_the_score_of_the_baseline_of_the_same_name(tmp_path):
    summary = fit_and_save(tmp_path, "logreg", baselines={"mlp": {"enabled": False}}).evaluate()
    assert summary["model"]["accuracy"] == summary["baselines"]["logreg"]["accuracy"]
    assert summary["graph_gain"]["verdict"] == "unclear"


@requires_gensim
def test_loaded_random_walk_model_scores_only_the_training_graph(tmp_path):
    sections = {"model": {"walk_features": True}, "walks": {"dimensions": 8, "length": 10}}
    model = fit_and_save(tmp_path, "random_walk", **sections)
    assert_frame_equal(api.load(tmp_path / "model").predict(SOURCE), model.predict())
    with pytest.raises(api.UserError, match="cannot score unseen nodes"):
        api.load(tmp_path / "model", training_graph=SOURCE).predict(NEW_SOURCE)


def test_label_propagation_ignores_the_labels_of_the_scored_table(tmp_path):
    model = fit_and_save(
        tmp_path,
        "label_propagation",
        api.from_frames(PARTLY_LABELLED_NODES, EDGES, label="segment"),
    )
    expected = model.predict()
    inverted_labels = NODES.segment.map({"north": "Zürich", "Zürich": "north"})
    inverted_table = model.predict(api.from_frames(NODES.assign(segment=inverted_labels), EDGES))
    assert_frame_equal(
        *(table.drop(columns=["label", "split"]) for table in (inverted_table, expected))
    )


def test_label_propagation_informs_only_neighbours_of_labelled_nodes(tmp_path):
    """Each new node has one edge, to a node that is isolated in the training graph."""
    source = api.from_frames(PARTLY_LABELLED_NODES, EDGES[:1], label="segment")
    model = fit_and_save(tmp_path, "label_propagation", source)
    table = model.predict()
    table = table[~table.id.isin(EDGES.iloc[0])]
    new_ids = "new_" + table.id
    new_nodes = NODES[: len(table)].assign(id=new_ids.to_numpy())
    new_source = api.from_frames(new_nodes, pd.DataFrame({"source": new_ids, "target": table.id}))
    for classifier in (model, api.load(tmp_path / "model", training_graph=source)):
        probabilities = classifier.predict(new_source).set_index("id").p_north[new_ids]
        differs_from_prior = probabilities != 0.5
        assert differs_from_prior.tolist() == (table.split != "unlabelled").tolist()


def test_label_propagation_requires_the_training_labels(tmp_path):
    model = fit_and_save(tmp_path, "label_propagation")
    loaded = api.load(tmp_path / "model")
    assert_frame_equal(loaded.predict(SOURCE), model.predict())
    unlabelled_source = api.from_frames(NODES.drop(columns="segment"), EDGES)
    for source in (unlabelled_source, NEW_SOURCE, api.from_frames(NEW_NODE)):
        with pytest.raises(api.UserError, match="training_graph="):
            loaded.predict(source)
    with pytest.raises(api.UserError, match="no path leads to the training graph"):
        model.predict(api.from_frames(NEW_NODE))


def test_label_propagation_warns_of_new_nodes_without_a_path(tmp_path):
    model = fit_and_save(tmp_path, "label_propagation")
    new_nodes = NODES[:2].assign(id=["new", "unlinked"])
    new_edges = pd.DataFrame({"source": ["new"], "target": ["n2"]})
    with pytest.warns(UserWarning, match="1 node is scored without the training labels"):
        table = model.predict(api.from_frames(new_nodes, new_edges))
    assert table.p_north[0] < table.p_north[1] == 0.5


def test_label_propagation_refuses_a_training_graph_with_other_labels(tmp_path):
    fit_and_save(tmp_path, "label_propagation")
    relabelled = NODES.assign(segment=NODES.segment.to_numpy()[::-1])
    with pytest.raises(api.UserError, match="labels of training_graph are not those"):
        api.load(
            tmp_path / "model", training_graph=api.from_frames(relabelled, EDGES, label="segment")
        )


def test_label_propagation_loads_with_a_pyg_training_graph(tmp_path):
    source = api.from_pyg(convert_to_pyg(make_irregular_dataset(0)[0]))
    model = fit_and_save(tmp_path, "label_propagation", source)
    loaded = api.load(tmp_path / "model", training_graph=source)
    assert_frame_equal(loaded.predict(source), model.predict())

"""Which ensemble scores which nodes, and which labels it reads."""

import numpy as np
import pandas as pd
import pytest
import torch
from pandas.testing import assert_frame_equal

from nodewise import api
from tests.api.inputs import MODEL_ONLY, ONE_RUN, convert_to_pyg
from tests.helpers import make_planted_dataset

# A prediction warns if and only if a test expects the note.
pytestmark = pytest.mark.filterwarnings("error:.*(training labels|left out):UserWarning")
SETTINGS = ONE_RUN | {"ensemble.members": ["model", "graph_linear"]}
LABELLED_COUNT, TRAINING_COUNT, NODE_COUNT = 150, 200, 261
FALLBACK_NOTE = "scored without the training labels"


def make_tables(seed):
    """Nodes and edges. The columns are weak, so that the neighbours' labels matter."""
    dataset = make_planted_dataset(NODE_COUNT, signal=0.3, feature_count=3, seed=seed)
    ids = np.array([f"n{index:03}" for index in range(NODE_COUNT)])
    nodes = pd.DataFrame(dataset.graph.vectors, columns=list("abc"))
    nodes = nodes.assign(id=ids, label=np.array(list("xyz"))[dataset.labels])
    targets, sources = dataset.graph.adjacency.nonzero()
    return nodes, pd.DataFrame({"source": ids[sources], "target": ids[targets]})


ALL_NODES, ALL_EDGES = make_tables(0)
NODES = ALL_NODES[:TRAINING_COUNT].assign(label=ALL_NODES.label[:LABELLED_COUNT])
NEW_NODES = ALL_NODES[TRAINING_COUNT:]
IS_TRAINING_EDGE = ALL_EDGES.isin(NODES.id.tolist()).all(axis=1)
EDGES, NEW_EDGES = ALL_EDGES[IS_TRAINING_EDGE], ALL_EDGES[~IS_TRAINING_EDGE]
SOURCE = api.from_frames(NODES, EDGES, label="label")
NEW_SOURCE = api.from_frames(NEW_NODES.drop(columns="label"), NEW_EDGES)


@pytest.fixture(scope="module")
def fitted():
    return api.fit(SOURCE, SETTINGS)


@pytest.fixture(scope="module")
def model_path(fitted, tmp_path_factory):
    path = tmp_path_factory.mktemp("ensemble") / "model"
    fitted.save(path)
    return path


@pytest.fixture(scope="module")
def model_alone():
    """Equal to the fallback of `fitted`, whose other member reads labels."""
    return api.fit(SOURCE, SETTINGS | MODEL_ONLY)


def get_probabilities(table, ids):
    return table.set_index("id").loc[ids].filter(like="p_")


def shift_labels(nodes, first_index):
    """`nodes` with the next class as the label of each row from `first_index` on."""
    wrong_labels = ALL_NODES.label.map({"x": "y", "y": "z", "z": "x"})
    return nodes.assign(label=nodes.label.where(nodes.index < first_index, wrong_labels))


def test_training_tables_reproduce_the_predictions(fitted, model_path):
    for model in (fitted, api.load(model_path), api.load(model_path, training_graph=SOURCE)):
        assert_frame_equal(model.predict(SOURCE), fitted.predict(), check_exact=True)


def test_labelled_nodes_of_a_changed_graph_are_not_listed_as_held_out(fitted):
    table = fitted.predict(api.from_frames(NODES, EDGES[1:]))
    assert table.split.tolist() == np.where(NODES.label.isna(), "unlabelled", "train").tolist()
    test_ids = fitted.predict().query("split == 'test'").id
    assert not get_probabilities(table, test_ids).equals(
        get_probabilities(fitted.predict(), test_ids)
    )


def test_attached_nodes_benefit_from_the_training_labels(fitted, model_alone):
    accuracy, model_accuracy = (
        np.mean(model.predict(NEW_SOURCE).predicted.to_numpy() == NEW_NODES.label.to_numpy())
        for model in (fitted, model_alone)
    )
    assert accuracy > max(0.9, model_accuracy + 0.1)


def test_label_column_replaces_the_training_graph(fitted, model_path):
    expected = get_probabilities(fitted.predict(NEW_SOURCE), NEW_NODES.id)
    table = api.load(model_path).predict(api.from_frames(ALL_NODES, ALL_EDGES))
    assert_frame_equal(get_probabilities(table, NEW_NODES.id), expected, atol=2e-4)


def test_only_labels_of_nodes_that_were_labelled_in_training_are_inputs(fitted, model_path):
    def predict_probabilities(model, first_shifted_index):
        source = api.from_frames(shift_labels(ALL_NODES, first_shifted_index), ALL_EDGES)
        return get_probabilities(model.predict(source), ALL_NODES.id)

    loaded = api.load(model_path)
    expected = predict_probabilities(loaded, NODE_COUNT)
    assert predict_probabilities(loaded, LABELLED_COUNT).equals(expected)
    assert not predict_probabilities(loaded, LABELLED_COUNT - 1).equals(expected)
    assert predict_probabilities(fitted, 0).equals(expected)  # the training graph has precedence
    new_source = api.from_frames(shift_labels(NEW_NODES, 0), NEW_EDGES)
    assert fitted.predict(new_source).p_x.equals(fitted.predict(NEW_SOURCE).p_x)


def test_training_graph_may_have_further_labels_but_no_changed_one(fitted, model_path):
    further, changed = (
        api.from_frames(shift_labels(NODES, index), EDGES)
        for index in (LABELLED_COUNT, LABELLED_COUNT - 1)
    )
    table = api.load(model_path, training_graph=further).predict(NEW_SOURCE)
    assert_frame_equal(table, fitted.predict(NEW_SOURCE))
    with pytest.raises(api.UserError, match="labels of training_graph are not those"):
        api.load(model_path, training_graph=changed)


@pytest.mark.parametrize("prefix", ["other_", ""], ids=["other_ids", "same_ids"])
def test_another_graph_gets_the_fallback(fitted, model_alone, prefix):
    nodes, edges = make_tables(1)
    nodes, edges = nodes[:TRAINING_COUNT], edges[edges.isin(NODES.id.tolist()).all(axis=1)]
    source = api.from_frames(nodes.assign(id=prefix + nodes.id), prefix + edges)
    with pytest.warns(UserWarning, match=f"200 nodes are {FALLBACK_NOTE}.*no path"):
        table = fitted.predict(source)
    assert_frame_equal(table, model_alone.predict(source))
    assert set(table.split) == {"new"}


def test_only_nodes_without_a_path_get_the_fallback(fitted, model_alone):
    separate_ids = ["separate_a", "separate_b", "separate_isolated"]
    nodes = pd.concat([NEW_NODES, NODES[:3].assign(id=separate_ids)])
    separate_edge = pd.DataFrame({"source": ["separate_a"], "target": ["separate_b"]})
    source = api.from_frames(nodes, pd.concat([NEW_EDGES, separate_edge]))
    with pytest.warns(UserWarning, match=f"3 nodes are {FALLBACK_NOTE}"):
        table = fitted.predict(source)
    assert_frame_equal(table[-3:], model_alone.predict(source)[-3:])
    expected = get_probabilities(fitted.predict(NEW_SOURCE), NEW_NODES.id)
    assert_frame_equal(get_probabilities(table, NEW_NODES.id), expected, atol=0.02)


def test_graph_without_labels_gets_the_fallback(model_path, model_alone):
    source = api.from_frames(ALL_NODES.drop(columns="label"), ALL_EDGES)
    with pytest.warns(UserWarning, match=f"261 nodes are {FALLBACK_NOTE}.*label column"):
        table = api.load(model_path).predict(source)
    assert_frame_equal(table, model_alone.predict(source))


def test_transductive_member_is_left_out_for_new_nodes():
    model = api.fit(
        SOURCE, SETTINGS | {"model.name": "linkx", "ensemble.members": ["model", "sgc"]}
    )
    assert_frame_equal(model.predict(SOURCE), model.predict())
    with pytest.warns(UserWarning, match="linkx learns a vector.*left out"):
        table = model.predict(NEW_SOURCE)
    expected = api.fit(SOURCE, SETTINGS | {"ensemble.members": ["sgc"]}).predict(NEW_SOURCE)
    assert table.predicted.equals(expected.predicted)


def test_nodes_appended_to_pyg_data_get_the_main_ensemble(tmp_path):
    data = convert_to_pyg(make_planted_dataset(NODE_COUNT, signal=0.3, feature_count=3))
    api.fit(api.from_pyg(data.subgraph(torch.arange(TRAINING_COUNT))), SETTINGS).save(
        tmp_path / "m"
    )
    expected = data.y[TRAINING_COUNT:].numpy().astype(str)
    data.y[TRAINING_COUNT:] = -1
    table = api.load(tmp_path / "m").predict(api.from_pyg(data))
    assert np.mean(table.predicted[TRAINING_COUNT:] == expected) > 0.9


def test_model_alone_computes_no_engineered_features(monkeypatch):
    monkeypatch.delattr("nodewise.api.classifier.fit_engineered_features")
    assert list(api.fit(SOURCE, ONE_RUN).saved.members) == ["model"]

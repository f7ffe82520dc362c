import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.metrics import r2_score
from sklearn.model_selection import GridSearchCV, cross_val_score
from torch_geometric.data import Data

from nodewise import api

SETTINGS = {"model.name": "logreg", "ensemble.members": ["model"], "runs.count": 5}
GENERATOR = np.random.default_rng(0)
CLASSES = np.array([10, 2, 33], np.int16)[np.arange(120) % 3]
NODES = pd.DataFrame(
    {
        "id": GENERATOR.permutation(1000)[:120],
        "first": (CLASSES == 2) + GENERATOR.normal(0, 0.2, 120),
        "second": (CLASSES == 33) + GENERATOR.normal(0, 0.2, 120),
    }
)
EDGES = pd.DataFrame({"source": NODES.id[3:].to_numpy(), "target": NODES.id[:-3].to_numpy()})
NUMBERS = 5 * NODES["first"] - NODES["second"] + GENERATOR.normal(0, 0.2, 120)
GRAPH, IDS = api.from_frames(NODES, EDGES), NODES[["id"]]


@pytest.fixture(autouse=True)
def run_in_process(monkeypatch):
    monkeypatch.setenv("NODEWISE_JOBS", "1")


def test_predictions_have_the_requested_order_and_the_dtype_of_y(capsys):
    classifier = api.NodeClassifier(GRAPH, SETTINGS).fit(IDS[:90], CLASSES[:90])
    assert capsys.readouterr().out == ""
    rows = [119, 95, 95, 100, 3]
    ids = NODES.id[rows]
    for requested_ids in (ids, ids.tolist(), ids.astype(float), ids.astype(str).to_frame()):
        predicted = classifier.predict(requested_ids)
        assert predicted.dtype == CLASSES.dtype
        assert np.array_equal(predicted, CLASSES[rows])
    probabilities = classifier.predict_proba(ids)
    assert classifier.classes_.tolist() == [2, 10, 33]
    assert np.array_equal(classifier.classes_[probabilities.argmax(1)], CLASSES[rows])
    assert "model" in classifier.predictor_._repr_html_()


def test_cross_validation_and_grid_search_clone_the_estimator():
    classifier = api.NodeClassifier(GRAPH, SETTINGS)
    assert clone(classifier).graph is GRAPH
    assert min(cross_val_score(classifier, IDS, CLASSES, cv=2, scoring="roc_auc_ovr")) > 0.95
    grid = {"settings": [SETTINGS | {"model.name": "majority"}, SETTINGS]}
    search = GridSearchCV(classifier, grid, cv=2, refit=False).fit(IDS, CLASSES)
    assert search.best_params_ == {"settings": SETTINGS}


@pytest.mark.parametrize(
    ("estimator_class", "column_name", "options"),
    [
        (api.NodeClassifier, "label", {}),
        (api.NodeClassifier, "outcome", {"label": "outcome"}),
        (api.NodeClassifier, "outcome", {}),
        (api.NodeRegressor, "outcome", {}),
    ],
)
def test_labels_in_the_source_affect_no_prediction(estimator_class, column_name, options):
    y = CLASSES if estimator_class is api.NodeClassifier else NUMBERS.to_numpy()
    nodes = NODES.assign(**{column_name: y}, split=np.repeat(["test", "train"], 60))
    actual, expected = (
        estimator_class(graph, SETTINGS).fit(IDS[:90], y[:90]).predictor_.get_outputs()
        for graph in (api.from_frames(nodes, EDGES, **options), GRAPH)
    )
    assert np.array_equal(actual, expected)


def test_transformed_label_in_a_vector_is_left_out():
    vectors = np.column_stack([np.exp(NUMBERS), NODES["second"]]).tolist()
    graph = api.from_frames(NODES.assign(vector=vectors), EDGES)
    regressor = api.NodeRegressor(graph, SETTINGS).fit(IDS, NUMBERS)
    assert list(regressor.predictor_.saved.schema["columns"]) == ["first", "second"]


def test_column_that_nearly_gives_the_label_causes_a_warning():
    graph = api.from_frames(NODES.assign(hint=np.r_[2, CLASSES[1:]].astype(str)), EDGES)
    with pytest.warns(UserWarning, match="hint"):
        api.NodeClassifier(graph, SETTINGS).fit(IDS, CLASSES)


def test_saved_predictor_does_not_read_the_label_column_of_the_source(tmp_path):
    graph = api.from_frames(NODES.assign(label=np.exp(NUMBERS)), EDGES)
    settings = SETTINGS | {"model.name": "label_propagation"}
    api.NodeRegressor(graph, settings).fit(IDS, NUMBERS).predictor_.save(tmp_path / "model")
    with pytest.raises(api.UserError, match="lacks most training labels"):
        api.load(tmp_path / "model").predict(graph)


def test_regressor_predicts_numbers_within_their_intervals():
    x = torch.tensor(NODES[["first", "second"]].to_numpy())
    graph = api.from_pyg(Data(x, torch.tensor([[0], [1]])))
    regressor = api.NodeRegressor(graph, SETTINGS).fit(np.arange(90), NUMBERS[:90])
    regressor, new_ids = pickle.loads(pickle.dumps(regressor)), np.arange(90, 120)
    assert r2_score(NUMBERS[90:], regressor.predict(new_ids)) > 0.95
    lower, upper = regressor.predict_interval(new_ids).T
    assert NUMBERS[90:].between(lower, upper).mean() > 0.7
    assert (upper - lower).max() < NUMBERS.std()


@pytest.mark.parametrize("graph", [GRAPH, api.from_networkx(nx.from_pandas_edgelist(EDGES))])
def test_estimator_with_tables_can_be_pickled(graph):
    restored = pickle.loads(pickle.dumps(api.NodeClassifier(graph)))
    assert set(restored.graph.read(reads_labels=False)[0].graph.ids) == set(NODES.id.astype(str))


@pytest.mark.parametrize(
    ("ids", "y", "message"),
    [
        ([-5, *NODES.id[:3]], [0, 1, 0, 1], "ids that the graph lacks: -5"),
        (NODES[:4], [0, 1, 0, 1], "one column of node ids"),
        (NODES.id[[0, 0, 1]], [0, 1, 1], "with two labels"),
        (NODES.id[:3], [0, 1, np.nan], "1 missing values"),
        (NODES.id[:3], [1, 1, 1], "y has 1 classes"),
    ],
)
def test_invalid_input_is_refused(ids, y, message):
    classifier = api.NodeClassifier(GRAPH, SETTINGS)
    with pytest.raises(api.UserError, match=message):
        classifier.fit(ids, y)
    with pytest.raises(NotFittedError):
        classifier.predict(IDS)

"""The default ensemble through `api.fit`: signals in the edge details, and degenerate inputs."""

import numpy as np
import pandas as pd
import pytest

from nodewise import api

pytestmark = pytest.mark.slow

# Only the model and the baselines are shortened. The other members ignore these settings.
SETTINGS = {
    "runs.count": 5,
    "train.max_epochs": 20,
    "baselines.mlp.enabled": False,
    "baselines.trees.enabled": False,
}


def make_frames(node_count=60, edge_count=180, class_count=3):
    """The column `x` gives the label, and the edges are random and distinct."""
    generator = np.random.default_rng(0)
    classes = np.arange(node_count) % class_count
    nodes = pd.DataFrame({"id": range(node_count), "x": generator.normal(classes, 0.3)})
    pairs = np.transpose(np.triu_indices(node_count, 1))
    pairs = generator.permuted(generator.choice(pairs, edge_count, replace=False), axis=1)
    edges = pd.DataFrame(pairs, columns=["source", "target"])
    return nodes.assign(label=[f"c{index}" for index in classes]), edges


def compute_test_accuracy(table):
    rows = table[table.split == "test"]
    return (rows.predicted == rows.label).mean()


@pytest.mark.parametrize("signal", ["direction", "repeats", "weights"])
def test_signal_in_edge_details_is_learned(signal):
    nodes, edges = make_frames(400, 2000, class_count=2)
    generator = np.random.default_rng(1)
    nodes["x"], labels = generator.normal(size=400), np.arange(400) % 2
    # Half of the edges join equal labels, so only their details are informative.
    is_same = labels[edges.source] == labels[edges.target]
    is_strong = is_same ^ (generator.random(len(edges)) < 0.03)
    if signal == "direction":
        is_flipped = ~is_strong & (labels[edges.source] == 1)
        edges[is_flipped] = edges[is_flipped].to_numpy()[:, ::-1]
    elif signal == "repeats":
        edges = edges.loc[edges.index.repeat(np.where(is_strong, 8, 1))]
    else:
        edges["weight"] = np.where(is_strong, 8, 1) * generator.uniform(0.8, 1.2, len(edges))
    table = api.fit(api.from_frames(nodes, edges, label="label"), SETTINGS).predict()
    assert compute_test_accuracy(table) >= 0.85


NODES, EDGES = make_frames()
DEGENERATE_CASES = {
    "8 labelled nodes": (NODES.assign(label=NODES.label.where(NODES.id < 8)), EDGES, {}),
    "a fold without validation nodes": (
        NODES.assign(label=NODES.label.where(NODES.id.isin([0, 3, 6, 1, 4, 7]))),
        EDGES,
        {},
    ),
    "no edges": (NODES, None, {}),
    "no columns": (NODES.drop(columns="x"), EDGES, {}),
    "constant columns": (NODES.assign(x=1.0, y="same"), EDGES, {}),
    "one node in a class": (NODES.assign(label=NODES.label.where(NODES.id > 0, "a")), EDGES, {}),
    "200 classes": (*make_frames(800, 1600, 200), {}),
    "no validation": (NODES, EDGES, {"split.val": 0}),
    "three test sets": (NODES, EDGES, {"split.repeats": 3}),
    "one run": (NODES, EDGES, {"runs.count": 1}),
}


@pytest.mark.parametrize("case", DEGENERATE_CASES)
def test_degenerate_input_is_fitted_scored_and_saved(case, tmp_path):
    nodes, edges, settings = DEGENERATE_CASES[case]
    source = api.from_frames(nodes, edges, label="label")
    model = api.fit(source, SETTINGS | settings)
    table, summary = model.predict(), model.evaluate()["ensemble"]
    probabilities = table.filter(regex="^p_")
    assert probabilities.shape == (len(nodes), nodes.label.nunique())
    np.testing.assert_allclose(probabilities.sum(axis=1), 1, atol=0.01)
    assert sum(summary["weights"].values()) == pytest.approx(1)
    if "split.repeats" not in settings:
        assert summary["accuracy"] == pytest.approx(compute_test_accuracy(table))
    model.save(tmp_path / "model")
    loaded_table = api.load(tmp_path / "model", training_graph=source).predict(source)
    np.testing.assert_allclose(loaded_table.filter(regex="^p_"), probabilities, atol=2e-4)

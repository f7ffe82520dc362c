"""What a saved model contains, and how it scores new nodes."""

import io
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from benchmarks.project import ROOT
from nodewise import api
from nodewise.migrations import load_artifact
from tests.tables import EDGES, NODES

SETTINGS = {"ensemble.members": ["model"], "runs.count": 1, "train.max_epochs": 10}
NODE_TABLE, EDGE_TABLE = (
    pd.read_csv(io.StringIO(text), keep_default_na=False) for text in (NODES, EDGES)
)
NEW_NODE = NODE_TABLE[:1].assign(id="new")
NEW_EDGES = pd.DataFrame({"source": ["new", "new"], "target": ["n2", "n5"]})
DANGLING_EDGE = pd.DataFrame({"source": ["n1"], "target": ["unlisted"]})
KEY_PREFIX = r"^(main/|fallback/|(members/\w+|run_predictors)/(\d+/)?)"


def fit_and_save(path, nodes=NODE_TABLE, edges=EDGE_TABLE, settings=SETTINGS, **options):
    source = api.from_frames(nodes, edges, label="segment", **options)
    model = api.fit(source, settings)
    model.save(path)
    return source, model


@pytest.mark.parametrize("columns", [["id", "segment"], NODE_TABLE.columns])
@pytest.mark.parametrize("rule", ["error", "drop", "add"])
def test_loaded_model_requires_the_training_graph_for_attached_nodes(tmp_path, rule, columns):
    edges = EDGE_TABLE if rule == "error" else pd.concat([EDGE_TABLE, DANGLING_EDGE])
    path = tmp_path / "model"
    source, fitted = fit_and_save(path, NODE_TABLE[columns], edges, unknown_nodes=rule)
    for options in ({}, {"unknown_nodes": "add"}, {"unknown_nodes": "drop"}):
        for new_edges in (NEW_EDGES, pd.concat([edges, NEW_EDGES])):
            with pytest.raises(api.UserError, match="training_graph=") as error:
                api.load(path).predict(api.from_frames(NEW_NODE, new_edges, **options))
            assert "unknown-nodes" not in str(error.value)
    new_source = api.from_frames(NEW_NODE, NEW_EDGES)
    assert_frame_equal(
        api.load(path, training_graph=source).predict(new_source), fitted.predict(new_source)
    )


@pytest.mark.parametrize("rule", ["drop", "add"])
def test_full_graph_with_dangling_edges_needs_no_training_graph(tmp_path, rule):
    edges = pd.concat([EDGE_TABLE, DANGLING_EDGE])
    _, fitted = fit_and_save(tmp_path / "model", edges=edges, unknown_nodes=rule)
    extended_source = api.from_frames(
        pd.concat([NODE_TABLE, NEW_NODE]), pd.concat([edges, NEW_EDGES])
    )
    assert_frame_equal(
        api.load(tmp_path / "model").predict(extended_source), fitted.predict(extended_source)
    )


def test_dangling_edges_of_another_graph_are_dropped_only_on_request(tmp_path):
    fit_and_save(tmp_path / "model", unknown_nodes="drop")
    model = api.load(tmp_path / "model")
    nodes, edges = NODE_TABLE.assign(id="x" + NODE_TABLE.id), "x" + EDGE_TABLE
    edges_with_dangling = pd.concat([edges, "x" + DANGLING_EDGE])
    with pytest.raises(api.UserError, match=r"2.0% of the edges.*to drop"):
        model.predict(api.from_frames(nodes, edges_with_dangling))
    expected = model.predict(api.from_frames(nodes, edges))
    source_with_rule = api.from_frames(nodes, edges_with_dangling, unknown_nodes="drop")
    assert_frame_equal(model.predict(source_with_rule), expected)


def test_another_graph_is_refused_as_the_training_graph(tmp_path):
    source, _ = fit_and_save(tmp_path / "model")
    with pytest.raises(api.UserError, match="not those that the model was trained on"):
        api.load(tmp_path / "model", training_graph=api.from_frames(NODE_TABLE[:9]))
    with pytest.raises(api.UserError, match="0 directed edges, and the model was trained on 96"):
        api.load(tmp_path / "model", training_graph=api.from_frames(NODE_TABLE))
    with pytest.raises(api.UserError, match="trained on tables"):
        api.load(tmp_path / "model", training_graph=replace(source, arrays=source.read()[0]))


@pytest.mark.parametrize("has_columns", [False, True])
def test_saved_model_is_reproducible_and_has_no_row_value(tmp_path, monkeypatch, has_columns):
    monkeypatch.setattr(
        "nodewise.features.encoding.MAX_BYTES_FOR_CHARACTER_NGRAMS", 0
    )  # whole words
    nodes = NODE_TABLE.assign(
        id="secret" + NODE_TABLE.id,
        plan=["secret-once", *("secret" + NODE_TABLE.plan[1:])],
        about=NODE_TABLE.about + " secretword",
    )
    options, settings = {}, SETTINGS | {"ensemble.members": ["model", "graph_linear"]}
    if has_columns:
        features = pd.DataFrame({"id": nodes.id, "feature": nodes.plan + "-tag"})
        features.to_csv(tmp_path / "features.csv", index=False)
        options = {"features": str(tmp_path / "features.csv")}
    for name, step in (("model", 1), ("reordered", -1)):
        table = nodes[::step] if has_columns else nodes[["id", "segment"]][::step]
        fit_and_save(tmp_path / name, table, "secret" + EDGE_TABLE[::step], settings, **options)
    content = (tmp_path / "model").read_bytes()
    assert b"secret" not in content
    assert content == (tmp_path / "reordered").read_bytes()

    artifact = load_artifact(tmp_path / "model", "model")
    assert "graph_linear" in artifact["member_names"]
    keys = {re.sub(KEY_PREFIX, "", key) for key in artifact} | artifact["schema"].keys()
    page = (ROOT / "docs/saved-model.md").read_text()
    documented_keys = set(re.findall(r"`(?:schema\.)?([\w./]+)`", page))
    # A network's keys are documented together, as those of its `state_dict`.
    assert {key for key in keys - documented_keys if not key.startswith("layers.")} == {"schema"}


def test_model_without_label_inputs_stores_no_id_digests_or_engineering_state(tmp_path):
    fit_and_save(tmp_path / "model")
    artifact = load_artifact(tmp_path / "model", "model")
    assert (len(artifact["nodes/id_digests"]), artifact["nodes/labels_digest"]) == (0, "")
    assert not [key for key in artifact if key.startswith("engineering/")]


def test_unseen_values_of_a_column_with_many_categories_are_flagged():
    generator = np.random.default_rng(0)
    nodes = pd.DataFrame(
        {"zip": [f"z{i}" for i in generator.integers(80, size=800)], "label": ["a", "b"] * 400}
    )
    model = api.fit(api.from_frames(nodes.rename_axis("id")), SETTINGS)
    new_nodes = pd.DataFrame({"id": ["known", "unseen"], "zip": ["z1", "z999"]})
    flags = model.predict(api.from_frames(new_nodes)).flag
    assert ["new_category" in flag for flag in flags] == [False, True]

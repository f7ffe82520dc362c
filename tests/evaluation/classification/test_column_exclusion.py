"""Columns that only labelled nodes have values in."""

import numpy as np
import pandas as pd
import pytest

from nodewise import api
from nodewise.config.schema import Params
from nodewise.data.matrices import to_dense, to_simple_graph
from nodewise.errors import UserError
from nodewise.evaluation.audit import audit_data
from nodewise.pipeline.preprocess import preprocess_dataset
from tests.helpers import change_test_labels

LABELLED_COUNT = 300
LABELS = np.arange(LABELLED_COUNT) % 3
NOISE = np.random.default_rng(0).normal(size=(4, LABELLED_COUNT))
ONE_HOT = np.eye(3)[LABELS]
SETTINGS = Params().preprocess, Params().split


def make_nodes(columns, unlabelled_count=60):
    """`columns` are blank after their last value. The column `age` has no blanks."""
    node_count = LABELLED_COUNT + unlabelled_count
    age = np.random.default_rng(1).normal(size=node_count)
    columns = {"id": range(node_count), "label": np.array([*"abc"])[LABELS], "age": age, **columns}
    return pd.DataFrame({name: pd.Series(values) for name, values in columns.items()})


def preprocess_nodes(nodes, edges=None, **options):
    """The prepared data, and the audit's messages of kind `leak`."""
    raw_dataset = api.from_frames(nodes, edges, **options).read()[0]
    dataset, columns = prepared = preprocess_dataset(raw_dataset, *SETTINGS)
    simple_graph = to_simple_graph(dataset.graph.adjacency)
    findings = audit_data(dataset, simple_graph, raw_dataset.graph.columns, columns)
    return prepared, [finding["message"] for finding in findings if finding["kind"] == "leak"]


def list_excluded_columns(*tables, **options):
    return list(preprocess_nodes(*tables, **options)[0].dataset.schema.get("excluded_columns", {}))


@pytest.mark.parametrize(
    ("columns", "unlabelled_count", "expected_reason"),
    [
        ({"tier": [f"tier {label}" for label in LABELS]}, 5, "gives the label with accuracy 1.000"),
        ({"tier": [*LABELS, 0, 1, 2]}, 60, "3 of the 60 unlabelled nodes have a value"),
        ({"tier": np.where(NOISE[0] > 0.8, np.roll(LABELS, 1), LABELS)}, 60, "is left out"),
        ({"tier": np.where(NOISE[0] > 1.2, np.roll(LABELS, 1), LABELS)}, 8, "gives the label"),
        ({"note": [f"case {i} is {'xyz'[y] * 4} now" for i, y in enumerate(LABELS)]}, 8, "gives"),
        ({"fine": np.where((LABELS == 1) & (NOISE[0] > 0), NOISE[1], np.nan)}, 8, "class 'b'"),
        ({"scores": (ONE_HOT + NOISE[:3].T / 20).tolist()}, 8, "gives the label"),
        ({f"is_{i}": ONE_HOT[:, i] for i in range(3)}, 8, "one of 3 such columns"),
        ({"survey": LABELS + 3 * NOISE[0]}, 20, "could raise the test score"),
    ],
    ids=[
        "copy",
        "few values",
        "noisy",
        "near copy",
        "text",
        "one class",
        "vector",
        "joint",
        "weak",
    ],
)
def test_unavailable_column_is_excluded_as_if_ignored(columns, unlabelled_count, expected_reason):
    nodes = make_nodes(columns, unlabelled_count)
    (dataset, features), messages = preprocess_nodes(nodes)
    assert list(dataset.schema["excluded_columns"]) == list(columns)
    assert messages == list(dataset.schema["excluded_columns"].values())
    assert all(expected_reason in message for message in messages)
    (expected, expected_features), _ = preprocess_nodes(nodes, ignore=list(columns))
    assert np.array_equal(to_dense(features.values), to_dense(expected_features.values))
    assert np.array_equal(dataset.flags, expected.flags)
    assert dataset.schema.items() >= expected.schema.items()


@pytest.mark.parametrize(
    ("values", "unlabelled_count", "options"),
    [
        (LABELS, 0, {}),
        (LABELS, 4, {}),
        (np.r_[LABELS, LABELS[:60]], 60, {}),
        (np.where(np.r_[LABELS, LABELS[:60]] == 1, np.arange(360) / 7, np.nan), 60, {}),
        (LABELS, 60, {"keep_column": ["TIER"]}),
    ],
    ids=["no unlabelled", "few unlabelled", "available", "one class available", "keep_column"],
)
def test_leaking_column_is_kept_with_warning(values, unlabelled_count, options):
    nodes = make_nodes({"tier": values}, unlabelled_count)
    (_, features), (message,) = preprocess_nodes(nodes, **options)
    assert "tier" in features.column_widths
    assert message.startswith("The column 'tier' alone")


def test_unknown_keep_column_is_rejected():
    with pytest.raises(UserError, match="no column 'tier', which --keep-column names"):
        preprocess_nodes(make_nodes({}), keep_column=["tier"])


def test_columns_with_random_blanks_are_kept():
    generator = np.random.default_rng(2)
    signal = np.r_[LABELS, LABELS[:30]] + generator.normal(size=(40, 330))
    signal[generator.random(signal.shape) > np.linspace(0.02, 0.2, 40)[:, None]] = np.nan
    assert np.isnan(signal[:, LABELLED_COUNT:]).all(1).sum() >= 3
    nodes = make_nodes({f"x{i}": values for i, values in enumerate(signal)}, 30)
    assert list_excluded_columns(nodes) == []


def test_only_leak_is_excluded_if_unlabelled_rows_are_another_entity_type():
    price = np.r_[np.full(LABELLED_COUNT, np.nan), NOISE[1, :60]]
    nodes = make_nodes({"spend": LABELS + 2 * NOISE[0], "price": price, "tier": LABELS})
    assert list_excluded_columns(nodes) == ["tier"]


def test_nodes_that_only_edges_name_exclude_no_column():
    edges = pd.DataFrame({"source": range(60), "target": range(1000, 1060)})
    nodes = make_nodes({"tier": LABELS}, 0)
    assert list_excluded_columns(nodes, edges, unknown_nodes="add") == []


def test_exclusion_is_independent_of_test_labels():
    split = np.where(np.arange(LABELLED_COUNT) < 90, "train", "test")
    columns = {"tier": LABELS, "test_tier": np.where(split == "test", LABELS, NOISE[0] > 0)}
    raw_dataset = api.from_frames(make_nodes({**columns, "split": split}, 8)).read()[0]
    schema = preprocess_dataset(raw_dataset, *SETTINGS).dataset.schema
    assert list(schema["excluded_columns"]) == ["tier"]
    assert preprocess_dataset(change_test_labels(raw_dataset), *SETTINGS).dataset.schema == schema


@pytest.mark.parametrize("ignore", [[], ["age"]], ids=["other columns", "only column"])
def test_api_reports_excluded_column_and_predicts_without_it(capsys, ignore):
    nodes = make_nodes({"scores": (ONE_HOT + NOISE[:3].T / 20).tolist()})
    edges = pd.DataFrame({"source": range(357), "target": range(3, 360)})
    settings = {"runs.count": 1, "train.max_epochs": 2, "ensemble.members": ["model"]}
    model = api.fit(api.from_frames(nodes, edges, ignore=ignore), settings)
    assert "The column 'scores' is left out" in capsys.readouterr().out
    actual = model.predict(api.from_frames(nodes.drop(columns="scores"), edges))
    pd.testing.assert_frame_equal(actual, model.predict())

import numpy as np
import pytest

from nodewise.data.matrices import to_simple_graph
from nodewise.evaluation.audit import audit_data
from tests.helpers import change_test_labels, prepare_data
from tests.tables import format_csv, make_edge_rows, read_tables

NODE_COUNT = 300
LABELS = ["abc"[i % 3] if i < 240 else "" for i in range(NODE_COUNT)]
NOISE = np.random.default_rng(0).normal(size=NODE_COUNT).round(6).tolist()


def make_ring_edges(step):
    return [[f"n{i}", f"n{(i + step) % NODE_COUNT}"] for i in range(NODE_COUNT)]


def run_audit(directory, labels=LABELS, edges=None, **columns):
    """The messages by kind. Asserts that they do not depend on the test labels."""
    ids = [f"n{i}" for i in range(NODE_COUNT)]
    columns = {"id": ids, "label": labels, "noise": NOISE, **columns}
    rows = [list(columns), *zip(*columns.values(), strict=True)]
    raw_dataset = read_tables(directory, format_csv(rows), format_csv(edges or make_ring_edges(3)))
    dataset, features = prepare_data(raw_dataset)
    inputs = to_simple_graph(dataset.graph.adjacency), raw_dataset.graph.columns, features.columns
    findings = audit_data(dataset, *inputs)
    assert findings == audit_data(change_test_labels(dataset), *inputs)
    return {finding["kind"]: finding["message"] for finding in findings}


def test_valid_data_has_no_finding(tmp_path):
    informative = [i % 3 + noise for i, noise in enumerate(NOISE[::-1])]
    plans = ["pq"[i % 2] for i in range(NODE_COUNT)]
    assert run_audit(tmp_path, informative=informative, plan=plans) == {}


@pytest.mark.parametrize(
    "make_cell",
    [
        lambda label, i: f"tier {label}",
        lambda label, i: ord(label) + NOISE[i] / 20,
        lambda label, i: f"note {i * 7} says that this one is {label * 4} for sure",
    ],
    ids=["category", "number", "text"],
)
def test_leaking_column_is_reported(tmp_path, make_cell):
    cells = [make_cell(label or "a", i) if i < 270 else "" for i, label in enumerate(LABELS)]
    messages = run_audit(tmp_path, tier=cells)
    assert "'tier' alone gives the label" in messages["leak"]
    assert "30 of the 60 unlabelled nodes have it" in messages["leak"]
    assert "30 of the 60 unlabelled nodes (50%) are missing 'tier'" in messages["shift"]


def test_covariate_shift_is_reported(tmp_path):
    plans = ["pq"[i % 2] if label else "new" for i, label in enumerate(LABELS)]
    message = run_audit(tmp_path, edges=make_edge_rows(260), plan=plans)["shift"]
    assert "40 of the 60 unlabelled nodes (67%) are isolated" in message
    assert "value of 'plan' that no labelled node has" in message


def test_tiny_class_is_reported(tmp_path):
    assert "'rare' (2)" in run_audit(tmp_path, ["rare", "rare", *LABELS[2:]])["tiny_class"]


def test_duplicates_across_subsets_are_reported(tmp_path):
    assert "same features" in run_audit(tmp_path, noise=NOISE[:200] + NOISE[:100])["duplicates"]


@pytest.mark.parametrize(("step", "is_heterophilous"), [(1, True), (3, False)])
def test_heterophily_finding_recommends_compare(tmp_path, step, is_heterophilous):
    message = run_audit(tmp_path, edges=make_ring_edges(step)).get("heterophily", "")
    assert ("compare.models=[all]" in message) == is_heterophilous

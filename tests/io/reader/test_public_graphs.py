"""Public graphs, read from their published files."""

import pandas as pd
import pytest

from nodewise.config.schema import Params
from nodewise.data.matrices import to_simple_graph
from nodewise.data.predictions import plan_runs
from nodewise.estimators.baselines import make_baseline
from nodewise.evaluation.audit import audit_data
from nodewise.evaluation.scoring import score_runs
from nodewise.evaluation.summary import ScoredMethods
from nodewise.io.reader import read_dataset
from nodewise.io.spec import FILE_KEYS, TableSource
from nodewise.pipeline.baselines import train_baseline
from nodewise.pipeline.train import train_model
from tests.evaluation.helpers import evaluate_predictions
from tests.helpers import prepare_data
from tests.io.helpers import describe_prepared


def make_flags(directory, nodes, edges, label, **flags):
    return {
        "nodes": f"files/{directory}/{nodes}",
        "edges": f"files/{directory}/{edges}",
        "label": label,
        **flags,
    }


ROUTES = {"source": "4", "target": "6", "unknown_nodes": "drop", "missing": ["\\N"]}


FACEBOOK = make_flags("facebook_pages", "facebook_target.csv", "facebook_edges.csv", "page_type")


GRAPHS = {
    "polbooks": (
        make_flags("polbooks_gephi", "political-books-nodes.csv", "political-books-edges.csv", "3"),
        (105, 441, 3),
    ),
    "toloker": (
        make_flags("toloker_graph", "nodes.tsv", "edges.tsv", "banned"),
        (11758, 519000, 2),
    ),
    "facebook names": (FACEBOOK, (22470, 170823, 4)),
    "facebook json": (
        FACEBOOK | {"features": "files/facebook_pages/facebook.json", "ignore": ["page_name"]},
        (22470, 170823, 4),
    ),
    "linqs": (make_flags("linqs_cora", "cora.content", "cora.cites", "1435"), (2708, 5278, 7)),
    "openflights": (
        make_flags("openflights", "airports.dat", "routes.dat", "11", **ROUTES),
        (7698, 18858, 7),
    ),
    "football": ({"graph": "files/football/football.gml", "label": "value"}, (115, 613, 12)),
    "adjnoun": ({"graph": "files/adjnoun/adjnoun.gml", "label": "value"}, (112, 425, 2)),
    "polblogs": (
        {"graph": "files/polblogs/polblogs.gml", "label": "groundTruth"},
        (1490, 16715, 2),
    ),
    "gexf": (
        {"graph": "files/polblogs/divided-they-blog.gexf", "label": "value"},
        (1224, 16715, 2),
    ),
    "csr parts": ({"graph": "npz/shchur_cora.npz"}, (2708, 5278, 7)),
    "edge list": ({"graph": "npz/chameleon_filtered.npz"}, (890, 8854, 5)),
}


MIN_ACCURACY = {"linqs": 0.86, "facebook json": 0.93, "facebook names": 0.92}


PARAMS = Params(runs={"count": 1})


def read_public_graph(mirror, flags):
    files = {key: str(mirror / flags[key]) for key in FILE_KEYS if key in flags}
    return read_dataset(TableSource(kind="tables", **flags | files)).dataset


@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=[pytest.mark.slow] * (name in MIN_ACCURACY)) for name in GRAPHS],
)
def test_counts_and_accuracy(mirror, name):
    flags, counts = GRAPHS[name]
    dataset, features = prepare_data(read_public_graph(mirror, flags))
    actual = describe_prepared(dataset, features)
    assert (actual["nodes"], actual["edges"], actual["classes"]) == counts
    if name in MIN_ACCURACY:
        (run,) = score_runs(dataset, train_model(dataset, features, PARAMS).predictions)
        assert run["accuracy"] >= MIN_ACCURACY[name]


def test_npz_file_equals_the_built_in_source(mirror, load_public_source):
    dataset = read_public_graph(mirror, GRAPHS["edge list"][0])
    expected = load_public_source("chameleon-filtered")
    assert (dataset.splits == expected.splits).all()
    assert (dataset.graph.vectors != expected.graph.vectors).nnz == 0
    assert (dataset.graph.adjacency != expected.graph.adjacency).nnz == 0


def test_airport_regions_have_audit_findings_and_negative_graph_gain(mirror, tmp_path):
    columns = (
        "id name city country iata icao latitude longitude altitude offset dst zone type source"
    )
    airports = pd.read_csv(
        mirror / "files/openflights/airports.dat", names=columns.split(), dtype=str, na_filter=False
    )
    airports["region"] = airports.zone.str.split("/").str[0]
    flags = GRAPHS["openflights"][0] | {"nodes": tmp_path / "airports.csv", "label": "region"}

    def run_audit(*extra_columns):
        names = ["id", "latitude", "longitude", "altitude", "offset", "region", *extra_columns]
        airports[names].to_csv(flags["nodes"], index=False)
        raw = read_public_graph(mirror, flags)
        dataset, features = prepare_data(raw, PARAMS)
        simple_graph = to_simple_graph(dataset.graph.adjacency)
        findings = audit_data(dataset, simple_graph, raw.graph.columns, features.columns)
        return dataset, features, " ".join(finding["message"] for finding in findings)

    assert "The column 'zone' is left out: 0 of the 1,021 unlabelled" in run_audit("zone")[2]
    dataset, features, audit = run_audit()
    assert "992 of the 1,021 unlabelled nodes (97%) are isolated" in audit
    assert "353 of the 1,021 unlabelled nodes (35%) are missing 'offset'" in audit
    assert "alone gives" not in audit
    estimator = make_baseline("trees", PARAMS.baselines.trees)
    runs = plan_runs(PARAMS.runs, len(dataset.splits))
    trees = train_baseline(estimator, dataset, features, runs)
    methods = [train_model(dataset, features, PARAMS).predictions, trees]
    assert ScoredMethods(dataset, methods).summarize()["graph_gain"]["verdict"] == "hurts"


def test_cora_label_set_coverage_and_calibration_error(load_public_source):
    dataset, features = prepare_data(load_public_source("cora"))
    predictions = train_model(dataset, features, Params()).predictions
    actual = evaluate_predictions(dataset, [predictions]).summary["calibration"]
    assert 0.87 <= actual["lowest_coverage"] <= 0.94
    assert actual["error"] < actual["error_before"]

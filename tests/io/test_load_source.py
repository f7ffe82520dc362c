"""Built-in sources, and validation of source.yaml."""

import numpy as np
import pytest

from nodewise.errors import UserError
from nodewise.io import load_source
from tests.helpers import prepare_data
from tests.io.helpers import describe_prepared, write_source

# nodes, edges, features, classes, splits
PUBLISHED_COUNTS = {
    "cora": (2708, 5278, 1433, 7, 1),
    "citeseer": (3327, 4552, 3703, 6, 1),
    "texas": (183, 279, 1703, 5, 10),
    "wisconsin": (251, 450, 1703, 5, 10),
    "cornell": (183, 277, 1703, 5, 10),
    "actor": (7600, 26659, 932, 5, 10),
    "minesweeper": (10000, 39402, 7, 2, 10),
    "tolokers": (11758, 519000, 10, 2, 10),
    "chameleon-filtered": (890, 8854, 2325, 5, 10),
    "squirrel-filtered": (2223, 46998, 2089, 5, 10),
}


@pytest.mark.parametrize("name", PUBLISHED_COUNTS)
def test_built_in_sources_have_their_published_counts(load_public_source, name):
    dataset, features = prepare_data(load_public_source(name))
    actual = describe_prepared(dataset, features)
    counts = [actual[key] for key in ("nodes", "edges", "features", "classes")]
    assert (*counts, len(dataset.splits)) == PUBLISHED_COUNTS[name]
    assert actual["unlabelled"] == (15 if name == "citeseer" else 0)


def test_cora_class_names_match_its_original_file(load_public_source, mirror):
    lines = (mirror / "files/linqs_cora/cora.content").read_text().splitlines()
    names = [line.rsplit("\t", 1)[1].replace("_", " ").capitalize() for line in lines]
    cora = load_public_source("cora")
    assert np.bincount(cora.labels).tolist() == [
        names.count(name) for name in cora.task.output_names
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("kind: pyg\ndataset: Planetoids", "Did you mean Planetoid"),
        ("kind: pyg\ndataset: Planetoid\narguments: {name: ../../out}", "arguments.name"),
        ("kind: pyg\ndataset: Planetoid\narguments: {root: elsewhere}", "arguments.root"),
        ("kind: os.path", "kind is 'os.path'"),
        ("kind: karate\nformat: 99", "format"),
    ],
)
def test_invalid_spec_error_names_the_cause(tmp_path, text, message):
    with pytest.raises(UserError, match=message):
        load_source(write_source(tmp_path, text))

"""`positive_class`, for tables, DataFrames and built-in sources."""

import numpy as np
import pandas as pd
import pytest

from nodewise.api.sources import from_frames
from nodewise.errors import UserError
from nodewise.io import load_source
from nodewise.io.reader import TrainingContext
from tests.io.helpers import make_label_table, write_source
from tests.tables import read_result, read_tables


@pytest.mark.parametrize(
    ("labels", "requested", "expected"),
    [
        (["ok", "Card Fraud"], " card  FRAUD", "Card Fraud"),
        (["0.0", "1.0"], "1", "1"),
        (["0", "1"], "0.0", "0"),
        (["FALSE", "TRUE"], "True", "TRUE"),
    ],
)
def test_positive_class_is_matched_like_labels(tmp_path, labels, requested, expected):
    result = read_result(tmp_path, make_label_table(labels * 2), None, positive_class=requested)
    assert result.dataset.task.positive_class == expected
    assert f"  positive class {expected!r}: 2 nodes" in result.report_lines


def test_unknown_positive_class_error_lists_classes(tmp_path):
    with pytest.raises(UserError, match=r"'z' .* The classes are: 'x', 'y'\."):
        read_tables(tmp_path, make_label_table("xyxyz"), None, positive_class="z", missing=["z"])


def test_new_nodes_need_no_positive_label(tmp_path):
    schema = read_tables(tmp_path, make_label_table("xyxy"), None).schema
    nodes, training = make_label_table("xx"), TrainingContext(schema)
    assert len(read_result(tmp_path, nodes, None, training, positive_class="y").dataset) == 2


@pytest.mark.parametrize("labels", [[True, False], [0, 1], [np.float32(1), np.float32(0)]])
def test_api_accepts_label_value_as_positive_class(labels):
    source = from_frames(pd.DataFrame({"label": labels * 2}), positive_class=labels[0])
    dataset = source.read()[0]
    assert dataset.task.positive_class == dataset.task.output_names[dataset.labels[0]]


@pytest.mark.parametrize(
    ("kind", "requested", "expected"), [("karate", "officer", "Officer"), ("synthetic", 1.0, "1")]
)
def test_built_in_source_has_positive_class(tmp_path, kind, requested, expected):
    directory = write_source(tmp_path, f"kind: {kind}\npositive_class: {requested}")
    assert load_source(directory).task.positive_class == expected

"""Node tables and reader calls that several test modules share."""

import pyarrow as pa
from pyarrow import parquet

from nodewise.data.matrices import to_simple_graph
from nodewise.io.reader import TrainingContext
from nodewise.pipeline.preprocess import PreparedDataset, describe_dataset
from tests.tables import format_csv, read_result, read_tables

THREE_NODES = "id,label\na,x\nb,y\nc,x\n"
LABELS = ["x", "y", "x", "y"]
NUMBERED_NODES = "id,label\n" + "".join(f"{index},{'xy'[index % 2]}\n" for index in range(6))
NAMED_NODES = "name,label\nada,x\nbo,y\ncy,x\n"
NODES_WITHOUT_IDS = "spend,label\n0.5,x\n1.5,y\n2.5,x\n"


def make_label_table(labels):
    return format_csv([["id", "label"], *([f"n{i}", label] for i, label in enumerate(labels))])


def describe_prepared(dataset, features):
    """Return the content of metrics/data.json for a result of `prepare_data`."""
    prepared = PreparedDataset(dataset, features.columns)
    return describe_dataset(prepared, to_simple_graph(dataset.graph.adjacency))


def write_source(directory, text):
    (directory / "source").mkdir()
    (directory / "source/source.yaml").write_text(text)
    return directory / "source"


def write_parquet(directory, columns, **options):
    content = pa.table({"id": list("abcd"), "label": LABELS, **columns})
    parquet.write_table(content, directory / "nodes.parquet", **options)
    return directory / "nodes.parquet"


def make_column_table(cells, name="c", delimiter=","):
    rows = ([f"n{index}", "xy"[index % 2], cell] for index, cell in enumerate(cells))
    return format_csv([["id", "label", name], *rows], delimiter)


def read_with_schema(directory, schema, nodes, **flags):
    """Read `nodes` as new nodes for a model that saved `schema`."""
    return read_result(
        directory, nodes, None, TrainingContext(schema), **schema["spec"], **flags
    ).dataset


def read_as_stored(directory, *tables, **flags):
    """Read with the inferred roles as flags, as `dvc repro` does after `add`."""
    result = read_result(directory, *tables, **flags)
    return read_tables(directory, *tables, **{**flags, **result.resolved_options})

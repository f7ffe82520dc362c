"""Sources for the Python API: DataFrames, networkx graphs and PyG objects."""

from dataclasses import dataclass, field, replace
from typing import Any, Self, get_args

import networkx as nx
import pandas as pd
import pyarrow as pa

from nodewise.config.reading import validate_settings
from nodewise.data.dataset import Dataset
from nodewise.data.task import TaskName
from nodewise.errors import UserError, suggest_name
from nodewise.io.graph_files import convert_network
from nodewise.io.pyg import convert_pyg_data
from nodewise.io.reader import read_dataset
from nodewise.io.spec import TableSource
from nodewise.io.tables.ids import DEFAULT_ID_NAMES
from nodewise.io.tables.table import Table


@dataclass(frozen=True, repr=False)
class Source:
    """Input for `fit` and `predict`.

    Tables are parsed on use, because `predict` parses them with the trained model's schema.
    """

    options: dict[str, Any] = field(default_factory=dict)  # keys of source.yaml
    tables: dict[str, Any] = field(default_factory=dict)  # by their file name in `options`
    arrays: Dataset | None = None  # needs no parsing, as for `from_pyg`

    def __deepcopy__(self, _: Any) -> Self:
        """It is immutable, so scikit-learn's `clone` need not copy the tables."""
        return self

    def read(self, reads_labels: bool = True) -> tuple[Dataset, list[str]]:
        """Return the dataset, and the report lines on how the tables were interpreted.

        Without `reads_labels`, tables need no label column, and their nodes are all unlabelled.
        """
        if self.arrays is not None:
            return self.arrays, []
        spec = validate_settings(TableSource, {"kind": "tables", **self.options}, "the options")
        result = read_dataset(spec, in_memory_files=self.tables, reads_labels=reads_labels)
        return result.dataset, result.report_lines


def from_frames(nodes: pd.DataFrame, edges: pd.DataFrame | None = None, **options: Any) -> Source:
    """Create a source from pandas DataFrames.

    Args:
        nodes: One row for each node. The ids are in the column that the option `id` names, in a
            column with a default name such as `id` or `node`, or else in the index.
        edges: One row for each edge, with its source id and target id.
        options: Keys of source.yaml, such as label="price", task="regression" and ignore=["name"].
    """
    frames = {"nodes": nodes} if edges is None else {"nodes": nodes, "edges": edges}
    for name, frame in frames.items():
        check_type(frame, pd.DataFrame, f"{name} must be a pandas DataFrame")
    tables = {name: convert_frame(name, frame) for name, frame in frames.items()}
    if "id" not in options and not tables["nodes"].find_column("id", "", DEFAULT_ID_NAMES):
        tables["nodes"] = convert_frame("nodes", nodes.rename_axis(nodes.index.name or "id"))
    return Source({**options, **{name: name for name in tables}}, tables)


def from_networkx(network: nx.Graph, **options: Any) -> Source:
    """Create a source whose columns are the node attributes. See `from_frames` for `options`."""
    check_type(network, nx.Graph, "from_networkx takes a networkx graph")
    return Source({**options, "graph": "graph"}, {"graph": convert_network("graph", network)})


def from_pyg(data: Any, task: TaskName = "auto") -> Source:
    """Create a source from a PyG `Data` object.

    Args:
        data: Has `edge_index`, and optionally `x`, `y`, `edge_weight` and the three masks. A `y`
            of -1 marks a node without a class, and NaN a node without a class or a number.
        task: "classification" or "regression". By default it is regression if `y` has fractions.
    """
    from torch_geometric.data import Data

    check_type(data, Data, "from_pyg takes one PyG Data, such as dataset[0]")
    if task not in get_args(TaskName):
        raise UserError(f"task is {task!r}. {suggest_name(str(task), get_args(TaskName))}")
    dataset = convert_pyg_data(data, task)
    return Source(arrays=replace(dataset, task=replace(dataset.task, metric_name="auto")))


def check_type(value: Any, expected_type: type, requirement: str) -> None:
    if not isinstance(value, expected_type):
        raise UserError(f"{requirement}, not {type(value).__name__}.")


def convert_frame(name: str, frame: pd.DataFrame) -> Table:
    has_named_index = any(level is not None and level not in frame for level in frame.index.names)
    frame = frame.reset_index() if has_named_index else frame
    cells = [_convert_series(values) for _, values in frame.items()]
    header = [str(column).strip() for column in frame.columns]
    return Table.from_cells(name, header, cells or [[]], "position {}".format)


def _convert_series(values: pd.Series) -> Any:
    """Return an Arrow array where the dtype gives the type, and otherwise the Python values."""
    if isinstance(values.dtype, pd.SparseDtype):
        values = values.sparse.to_dense()
    has_arrow_type = isinstance(values.dtype, pd.StringDtype | pd.ArrowDtype) or (
        isinstance(values.dtype, pd.CategoricalDtype) and values.cat.categories.dtype.kind in "iuf"
    )
    if values.dtype.kind in "biufmM" or has_arrow_type:
        return pa.array(values)
    return values.astype(object).where(values.notna(), None).tolist()

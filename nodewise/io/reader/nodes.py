"""Reads the node table, and selects its id, label, split and group columns."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from nodewise.errors import UserError, format_list
from nodewise.io.files import get_suffix
from nodewise.io.graph_files import GraphFile
from nodewise.io.reader.apoc import NODE_KEY, select_apoc_rows
from nodewise.io.reader.context import ReadContext
from nodewise.io.tables import ids, labels
from nodewise.io.tables.header import TableHints
from nodewise.io.tables.numbers import is_number
from nodewise.io.tables.table import Table, normalize_name


def read_nodes(
    context: ReadContext, graph_file: GraphFile | None, needs_label: bool
) -> tuple[Table, dict[str, str]]:
    """Return one row for each node, sorted by id, and the column name or "" for each role."""
    table = graph_file.nodes.convert_to_text("id") if graph_file else _read_node_table(context)
    roles = _select_roles(context, table, needs_label)
    if roles["id"] in ids.ROW_NUMBER_IDS:
        table = ids.add_row_numbers(table, roles["id"])
        table.notes.append("the ids are row numbers")
    nodes = ids.deduplicate_nodes(_drop_total_row(table, roles["id"], roles["label"]), roles["id"])
    context.record_table(nodes, f"{len(table):,} rows read, {len(nodes):,} nodes kept")
    context.record_roles({role: name for role, name in roles.items() if role != "label"})
    return nodes, roles


def read_splits(
    context: ReadContext, nodes: Table, roles: dict[str, str], graph_file: GraphFile | None
) -> tuple[np.ndarray, list[str]]:
    """Return the splits that the source defines, and the mask columns that they come from."""
    if roles["split"]:
        return labels.read_split(nodes, roles["split"]), []
    if graph_file and graph_file.splits is not None:
        return graph_file.splits[:, nodes.record_indices], []
    spec, no_splits = context.spec, np.zeros((0, len(nodes)), np.int8)
    ignored = [*map(nodes.match_column, [*spec.ignore, *spec.columns]), *roles.values()]
    if context.training or not (masks := labels.find_mask_columns(nodes, ignored)):
        return no_splits, []
    if (splits := labels.read_masks(nodes, masks)) is None:
        context.report_lines.append(f"  {format_list(masks)} overlap, so the split is generated")
        return no_splits, list(masks)
    context.report_lines.append(f"  split from {format_list(masks)}")
    return splits, list(masks)


def _read_node_table(context: ReadContext) -> Table:
    spec, training = context.spec, context.training
    id_name = "" if spec.id in ids.ROW_NUMBER_IDS else spec.id
    requested = [id_name, spec.label, spec.split, spec.group_column, *spec.ignore, *spec.columns]
    hints = TableHints(
        ["nodes", "vertices"],
        [*ids.DEFAULT_ID_NAMES, *labels.DEFAULT_LABEL_NAMES, "name", "split"],
        [*requested, *(training.schema["columns"] if training else ())],
        default_has_header=False if training else None,
    )
    return select_apoc_rows(context.read_table(spec.nodes, hints), NODE_KEY)


def _select_roles(context: ReadContext, nodes: Table, needs_label: bool) -> dict[str, str]:
    spec = context.spec
    if context.training:  # new nodes need no label, and have no split
        label = nodes.match_column(context.training.schema["roles"]["label"])
        return {"id": _select_id_column(context, nodes, label), "label": label or "", "split": ""}
    label = nodes.find_column("--label", spec.label, labels.DEFAULT_LABEL_NAMES)
    split = nodes.find_column("--split", spec.split, ["split"])
    id_name = _select_id_column(context, nodes, label)
    if needs_label and label in (None, id_name):
        raise UserError(
            f"{nodes.name}: the label column cannot be inferred. Name it with --label."
            f"{labels.suggest_label_columns(nodes)}"
        )
    if split and not spec.split and not labels.is_split_column(nodes.get_text(split)):
        split = None
    roles = {"id": id_name, "label": label or "", "split": split or ""}
    if group_column := nodes.find_column("--group-column", spec.group_column):
        roles["group_column"] = group_column
    return roles


def _select_id_column(context: ReadContext, nodes: Table, label: str | None) -> str:
    spec = context.spec
    if spec.id in ids.ROW_NUMBER_IDS:
        return spec.id
    if name := nodes.find_column("--id", spec.id):
        return name
    if not spec.graph:
        return ids.infer_id_column(nodes, label)
    return "name" if get_suffix(Path(spec.graph)) == ".npz" and "name" in nodes.columns else "id"


def _drop_total_row(nodes: Table, id_name: str, label: str) -> Table:
    """A spreadsheet's last row may be the sum of the others."""
    if not len(nodes):
        return nodes
    last_row = len(nodes) - 1
    title_column = next(iter(nodes.columns)) if id_name in ids.ROW_NUMBER_IDS else id_name
    is_total = normalize_name(nodes.get_cell(title_column, last_row)) in ("total", "grandtotal")
    if not is_total or (label and not _can_be_total(nodes.get_text(label))):
        return nodes
    nodes.notes.append("the row of totals dropped")
    return nodes.drop_rows(np.array([last_row]))


def _can_be_total(label_cells: pa.Array) -> bool:
    """Whether the last label is blank, or is a number that no other row has, as a sum is."""
    last_cell = label_cells[-1]
    is_unique = label_cells.index(last_cell).as_py() == len(label_cells) - 1
    return not last_cell.as_py() or (is_unique and bool(is_number(label_cells[-1:])[0]))

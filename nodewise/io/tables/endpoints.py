"""Selects the source and target columns of the edge table."""

import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodewise.errors import UserError, format_list
from nodewise.io.spec import TableSource
from nodewise.io.tables.ids import is_unique, normalize_ids
from nodewise.io.tables.numbers import cast_numbers, sample_cells
from nodewise.io.tables.table import Table, normalize_name, to_mask

# Two column names are a pair if they differ only in such a prefix or suffix, as src_id and dst_id.
AFFIX_PAIRS = [("source", "target"), ("source", "destination"), ("src", "dst"), ("from", "to")]
AFFIX_PAIRS += [("start", "end"), ("sender", "recipient"), ("sender", "receiver")]
AFFIX_PAIRS += [("u", "v"), ("1", "2"), ("a", "b")]
DEFAULT_NAME_PAIRS = {
    "source": "target",
    "src": "dst",
    "from": "to",
    "source id": "target id",
    "from id": "to id",
    "from node id": "to node id",
    "id 1": "id 2",
    "node 1": "node 2",
    "vertex 1": "vertex 2",
    "start": "end",
    "start id": "end id",
    "u": "v",
}
EDGE_ID_NAME = re.compile(r"(edge|link|row)?(id|index|key|no|number)|indexlevel0|unnamed0")
ATTRIBUTE_NAME = re.compile(r"(edge)?weights?|count|value|amount|rating|year|time(stamp)?|type")


def select_endpoint_columns(table: Table, ids: pa.Array, spec: TableSource) -> list[str]:
    source = table.find_column("--source", spec.source, list(DEFAULT_NAME_PAIRS))
    target = table.find_column("--target", spec.target, list(DEFAULT_NAME_PAIRS.values()))
    is_requested = bool(spec.source or spec.target)
    names = [source, target] if source and target and source != target else []
    if not is_requested and not (names and normalize_name(names[0]) == "source"):
        names = _infer_endpoint_columns(table, ids, names, spec.unknown_nodes == "add")
    if not names:
        raise UserError(
            f"{table.name}: the endpoint columns cannot be inferred. Name them with --source and "
            f"--target, by name or position. Its columns are: {format_list(table.columns, 25)}."
        )
    return names


def _infer_endpoint_columns(
    table: Table, ids: pa.Array, default_pair: list[str], adds_nodes: bool
) -> list[str]:
    """Use the names and which columns hold node ids. Return [] if they leave more than one pair."""
    names = list(table.columns)
    if len(names) == 2 or (len(names) > 2 and not len(table)):
        return default_pair or next(_find_name_pairs(names), names[:2])
    _check_layout(table, len(ids))
    names = [name for name in names if not ATTRIBUTE_NAME.fullmatch(normalize_name(name))]
    is_id = _match_ids(table, names, ids)
    candidates = [name for name in names if is_id[name].any()]
    if default_pair and (len(candidates) < 2 or set(default_pair) & set(candidates)):
        return default_pair
    others = [name for name in names if not _is_edge_id(table, name)]
    if len(set(others) & set(candidates)) >= 2:
        candidates = [name for name in candidates if name in others]

    if pairs := list(_find_name_pairs(candidates if len(candidates) > 1 else names)):
        pair = min(pairs, key=lambda pair: min(map(names.index, pair)))
        # In `home,away,score_1,score_2` the endpoints may also be the columns before the pair.
        earlier = set(names[: min(map(names.index, pair))]).intersection(others)
        return [] if len(earlier) >= 2 and earlier.intersection(candidates) else pair
    if len(candidates) < 2 or (adds_nodes and not set(others[:2]) <= set(candidates)):
        # A column without any known id may hold the nodes that --unknown-nodes adds.
        is_plain_list = not table.has_header and 2 <= len(others) <= 4 and len(candidates) < 2
        return others[:2] if len(others) == 2 or is_plain_list else []
    return candidates[:2] if _are_unambiguous_endpoints(table, candidates, is_id) else []


def _are_unambiguous_endpoints(
    table: Table, candidates: list[str], is_id: dict[str, np.ndarray]
) -> bool:
    """Return whether the first two candidates are the endpoints. Small integers may equal ids."""
    source, target, *rest = candidates
    min_count, max_count = sorted(int(is_id[name].sum()) for name in (source, target))
    names = [name for name in table.columns if name != table.index_column or name == source]
    if names[:2] != [source, target]:
        # In `user,item,stars` the items are unknown nodes, and the stars only resemble ids.
        skipped = names[names.index(source) + 1 : names.index(target)]
        if max_count > 2 * min_count or any(
            len(is_id.get(name, ())) > min_count for name in skipped
        ):
            return False
    rival_count = max((is_id[name].sum() for name in rest if is_id[name].mean() > 0.5), default=0)
    is_plain_list = not table.has_header and len(table.columns) <= 4
    if _is_row_counter(table, source, max_step=1):  # it may be the edges' own id
        margin = 1 if is_plain_list else 2
        return not rest or bool(is_id[source].all() and min_count > margin * rival_count)
    return is_plain_list or bool(min_count > rival_count)


def _match_ids(table: Table, names: list[str], ids: pa.Array) -> dict[str, np.ndarray]:
    """Return whether each distinct value in a sample of each column is a node id."""
    samples = [pc.utf8_lower(sample_cells(table.columns[name]).unique()) for name in names]
    normalized = list(map(normalize_ids, samples))
    ids = pc.utf8_lower(ids)
    ids = ids.filter(pc.is_in(ids, pa.chunked_array(samples + normalized, pa.string())))
    return {
        name: to_mask(pc.is_in(cells, ids)) | to_mask(pc.is_in(keys, ids))
        for name, cells, keys in zip(names, samples, normalized, strict=True)
    }


def _find_name_pairs(names: list[str]) -> Iterator[list[str]]:
    by_plain_name = {normalize_name(name): name for name in names if not name.isdecimal()}
    for first, second in AFFIX_PAIRS:
        for key, name in by_plain_name.items():
            for pattern in (f"^{first}", f"{first}$"):
                if (other := re.sub(pattern, second, key)) != key and other in by_plain_name:
                    yield [name, by_plain_name[other]]


def _is_edge_id(table: Table, name: str) -> bool:
    if name == table.index_column:
        return _is_row_counter(table, name)
    return bool(EDGE_ID_NAME.fullmatch(normalize_name(name))) and is_unique(table, name)


def _is_row_counter(table: Table, name: str, max_step: float = np.inf) -> bool:
    numbers = cast_numbers(table.get_text(name))
    if numbers is None:
        return False
    steps = np.diff(numbers)
    return bool(np.all((steps > 0) & (steps <= max_step)))


def _check_layout(table: Table, node_count: int) -> None:
    width, remedy = len(table.columns), "Save a row for each edge, with its source and target"
    if width > 4 and len(table) == 2 and not table.has_header:
        raise UserError(
            f"{table.name} has two rows of {width:,} cells, like PyG's edge_index. {remedy}: "
            "transpose it."
        )
    if width > 4 and {width, len(table)} <= {node_count, node_count + 1}:
        raise UserError(
            f"{table.name} looks like an adjacency matrix, with a row and a column for each of the "
            f"{node_count:,} nodes. {remedy}, as DataFrame.stack() gives them."
        )

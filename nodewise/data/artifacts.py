"""Stage inputs and outputs. An artifact is a versioned safetensors file of arrays and JSON."""

import csv
import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from nodewise.data.csv_formulas import escape_formulas
from nodewise.errors import DISK_REMEDY, UserError

FORMAT_VERSION = 1
FORMAT_VERSION_BY_KIND = {"model": 3, "schema": 2, "nodes": 2, "predictions": 2, "matrix": 2}
Loader = Callable[[Path, str], dict[str, Any]]  # from a path and a kind to the content
Migration = Callable[[dict[str, Any]], dict[str, Any]]
REMEDY = "Run `dvc repro` to create it, or `dvc pull` to fetch it."
MMAP_MIN_BYTES = 2**25
_JSON_KEY = "__json__"


def save(path: Path, kind: str, **content: Any) -> None:
    """Write an artifact of type `kind`. Values that are not arrays are stored as JSON."""
    arrays = {k: np.asarray(v, order="C") for k, v in content.items() if isinstance(v, np.ndarray)}
    json_text = json.dumps({key: value for key, value in content.items() if key not in arrays})
    arrays[_JSON_KEY] = np.frombuffer(json_text.encode(), np.uint8)
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        # One metadata key only: safetensors writes several in a random order.
        save_file(arrays, path, {"nodewise": f"{kind}/{_get_format_version(kind)}"})
    except SafetensorError as error:
        raise UserError(f"Could not write {path}: {error}. {DISK_REMEDY}") from None


def nest_content(prefix: str, content: Mapping[str, Any]) -> dict[str, Any]:
    """`content` as part of a larger artifact's content, which must be flat."""
    return {f"{prefix}/{key}": value for key, value in content.items()}


def unnest_content(prefix: str, content: Mapping[str, Any]) -> dict[str, Any]:
    """The part of `content` that `nest_content` made with `prefix`."""
    start = f"{prefix}/"
    return {key.removeprefix(start): item for key, item in content.items() if key.startswith(start)}


def _get_format_version(kind: str) -> int:
    return FORMAT_VERSION_BY_KIND.get(kind, FORMAT_VERSION)


def load(
    path: Path, kind: str, migrations: Mapping[int, Migration] | None = None
) -> dict[str, Any]:
    """Read the content that `save` wrote.

    Args:
        path: The artifact's file.
        kind: The expected artifact type.
        migrations: By format version, a function that converts content to the next version.
    """
    current_version, migrations = _get_format_version(kind), migrations or {}
    try:
        with safe_open(path, "numpy") as file:
            stored_kind, _, version = (file.metadata() or {}).get("nodewise", "").partition("/")
            if stored_kind != kind:
                raise UserError(f"{path} is not a nodewise {kind} file. {REMEDY}")
            if not version.isdecimal() or int(version) > current_version:
                raise UserError(f"{path} has format {version}, and needs a newer nodewise.")
            older_versions = range(int(version), current_version)
            if not all(older_version in migrations for older_version in older_versions):
                raise UserError(f"{path} has the outdated format {version}. Run `dvc repro`.")
            if path.stat().st_size < MMAP_MIN_BYTES:
                arrays = {key: file.get_tensor(key) for key in file.keys()}  # noqa: SIM118
            else:
                arrays = _map_arrays(path, file)
    except FileNotFoundError:
        raise UserError(f"There is no {path}. {REMEDY}") from None
    except SafetensorError:
        raise UserError(f"{path} is corrupt or truncated. {REMEDY}") from None
    content = {**json.loads(arrays.pop(_JSON_KEY).tobytes()), **arrays}
    for older_version in older_versions:
        content = migrations[older_version](content)
    return content


def _map_arrays(path: Path, file: Any) -> dict[str, np.ndarray]:
    """Copy-on-write views of a file that safetensors has validated, but would copy to read."""
    content = np.memmap(path, mode="c").view(np.ndarray)
    start = 8 + int(content[:8].view("<u8")[0])
    header, arrays = json.loads(content[8:start].tobytes()), {}
    for key in file.keys():  # noqa: SIM118
        type_name, (first, end) = header[key]["dtype"], header[key]["data_offsets"]
        dtype = "?" if type_name == "BOOL" else f"<{type_name[0].lower()}{int(type_name[1:]) // 8}"
        arrays[key] = content[start + first : start + end].view(dtype).reshape(header[key]["shape"])
    return arrays


def save_table(path: Path, table: Any) -> None:
    """Write a pyarrow Table as Parquet."""
    from pyarrow import parquet

    versioned_table = table.replace_schema_metadata({"nodewise": f"table/{FORMAT_VERSION}"})
    parquet.write_table(versioned_table, path, use_dictionary=False, write_statistics=False)


def load_table(path: Path) -> Any:
    from pyarrow import ArrowException, parquet

    try:
        return parquet.ParquetFile(path).read()
    except (ArrowException, OSError):
        raise UserError(f"{path} is missing or corrupt. {REMEDY}") from None


def write_json(path: Path, content: Mapping[str, Any], decimals: int = 4) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    text = json.dumps(
        _round_floats(content, decimals), indent=2, allow_nan=False, ensure_ascii=False
    )
    path.write_text(text + "\n", encoding="utf-8", newline="\n")


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        raise UserError(f"{path} is missing or corrupt. {REMEDY}") from None


def write_csv(path: Path, rows: Sequence[Mapping[str, Any]], decimals: int = 4) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    records = [{name: name for name in rows[0]}, *_round_floats(rows, decimals)]
    escaped_cells = escape_formulas((cell for row in records for cell in row.values()), path)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.DictWriter(file, list(rows[0]), lineterminator="\n").writerows(
            {
                name: escaped_cells.get(cell, cell) if isinstance(cell, str) else cell
                for name, cell in row.items()
            }
            for row in records
        )


def _round_floats(value: Any, decimals: int) -> Any:
    if isinstance(value, Mapping):
        return {key: _round_floats(item, decimals) for key, item in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [_round_floats(item, decimals) for item in value]
    if isinstance(value, float | np.floating):
        return round(float(value), decimals) + 0.0  # the sum turns -0.0 into 0.0
    return value.item() if isinstance(value, np.generic) else value

"""`nodewise add [--replace] NAME`."""

import re
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from nodewise.cli import source_directory
from nodewise.cli.atomic import open_staging_directory
from nodewise.cli.git_commands import add_to_index, exclude_from_git
from nodewise.cli.params_editing import set_params
from nodewise.cli.pipeline_outputs import find_unsaved_outputs, format_unsaved_outputs, is_within
from nodewise.cli.source_changes import describe_changes
from nodewise.config.reading import validate_settings
from nodewise.config.schema import Params, load_params
from nodewise.data.dataset import Dataset
from nodewise.errors import UserError
from nodewise.io import load_source
from nodewise.io.reader import read_dataset
from nodewise.io.spec import FILE_KEYS, SPEC_FILE, TableSource, read_spec
from nodewise.runtime.interrupts import defer_interrupts
from nodewise.splitting.splits import make_splits

SPEC_HEADER = (
    "# How to read this source. Each key is a flag of `nodewise add`: see docs/inputs.md.\n"
)
# The keys that differ between a graph file and two tables.
LAYOUT_KEYS = ("nodes", "edges", "graph", "id", "source", "target", "weight")


def run_command(name: str, replace: bool, **flags: Any) -> None:
    """Create the source `name` from the user's files, and select it in params.yaml.

    Args:
        name: The source's directory name under `data.root`.
        replace: Whether to replace the tables of an existing source, keeping its other flags.
        flags: Keys of `TableSource`. Empty values count as not given.
    """
    if not re.fullmatch(r"\w[\w.-]{0,99}", name):
        raise UserError(
            f"{name!r} is not a valid source name. Use letters, digits, '-', '_' and '.'."
        )
    directory = Path(load_params().data.root, name)
    requested = {key: value for key, value in flags.items() if value}
    with source_directory.lock_sources(directory.parent):
        originals = list(_get_files(requested).values())
        unsaved_outputs = find_unsaved_outputs(originals)
        if endangered_inputs := [path for path in unsaved_outputs if is_within(path, originals)]:
            raise UserError(format_unsaved_outputs(endangered_inputs))
        lines = _add_source(directory, requested, replace, load_params())
    print(*lines, sep="\n")
    verb = "Replace" if replace else "Add"
    print(f"\n{'Replaced' if replace else 'Added'} {directory} and selected it in params.yaml.")
    if unsaved_outputs:
        print(format_unsaved_outputs(unsaved_outputs))
    else:
        print(f'Next: dvc repro && git add -A && git commit -m "{verb} {name}"')


def _add_source(
    directory: Path, requested: dict[str, Any], replace: bool, params: Params
) -> list[str]:
    """Read, copy, track and select the source. Returns the lines to print."""
    old_spec = _read_table_spec(directory) if replace else None
    exists = not replace and (directory.is_file() or any(directory.glob("*")))
    # An `add` that is killed after its rename has not selected the source, and is finished here.
    if exists and (params.data.name == directory.name or not any(directory.glob("*.dvc"))):
        raise _make_exists_error(directory)

    values = _merge_flags(old_spec, directory, requested) if old_spec else requested
    spec = validate_settings(TableSource, {"kind": "tables", **values}, "nodewise add")
    result = read_dataset(spec)
    dataset = result.dataset
    make_splits(dataset, params.split)  # raises now what the preprocess stage would raise later
    lines = result.report_lines + (_compare_with_old_tables(directory, dataset) if old_spec else [])

    originals = _get_files(values)
    old_tables = [directory / file for file in _get_files(dict(old_spec or {})).values()]
    other_entries = source_directory.list_other_entries(directory, old_tables) if replace else []
    names = source_directory.choose_copy_names(originals, {entry.name for entry in other_entries})
    source_directory.check_trackable(directory, list(names.values()))

    spec = spec.model_copy(update={**result.resolved_options, **names})
    spec_text = _format_spec(spec, directory / SPEC_FILE if replace else None)
    tables = {names[key]: path for key, path in originals.items()}
    with open_staging_directory(directory.parent) as staging_directory:
        staged = source_directory.stage_source(staging_directory, spec_text, tables, other_entries)
        if exists and not source_directory.is_same_source(staged, directory):
            raise _make_exists_error(directory)
        source_directory.check_recoverable(old_tables, staged)
        lines += exclude_from_git(list(_get_files(requested).values()))
        with defer_interrupts():
            if not exists:
                source_directory.publish_source(staged, directory)
                source_directory.register_tables(directory, tables)
            lines += add_to_index(directory)  # `dvc exp run --temp` sees only files in git's index
            set_params({"data.name": directory.name})
    return lines


def _get_files(values: dict[str, Any]) -> dict[str, Path]:
    return {key: Path(values[key]) for key in FILE_KEYS if values.get(key)}


def _make_exists_error(directory: Path) -> UserError:
    if not (directory / SPEC_FILE).is_file():
        return UserError(
            f"{directory} exists, and is not a source. Move it, or choose another name."
        )
    return UserError(
        f"{directory} exists already. To replace its tables, add --replace. To change its flags, "
        f"edit its {SPEC_FILE}, where each flag is a key. Or choose another name."
    )


def _read_table_spec(directory: Path) -> TableSource:
    if not (directory / SPEC_FILE).is_file():
        raise UserError(f"--replace: there is no source {directory}. Add it without --replace.")
    if not isinstance(spec := read_spec(directory), TableSource):
        raise UserError(f"--replace: {directory} has kind {spec.kind}, so it has no tables.")
    return spec


def _merge_flags(spec: TableSource, directory: Path, requested: dict[str, Any]) -> dict[str, Any]:
    """The stored flags and files, except where `requested` gives others."""
    values = spec.model_dump()
    values |= {key: str(directory / file) for key, file in _get_files(values).items()}
    if spec.file_encoding == "utf-8":  # the old tables had no code page, so detect the new ones'
        values["file_encoding"] = ""
    if requested.get("nodes" if spec.graph else "graph"):
        values |= dict.fromkeys(LAYOUT_KEYS, "")
    elif spec.edges and spec.edges == spec.nodes and "nodes" in requested:  # one workbook
        values["edges"] = requested["nodes"]
    return values | requested


def _compare_with_old_tables(directory: Path, dataset: Dataset) -> list[str]:
    try:
        with redirect_stdout(StringIO()):
            old_dataset = load_source(directory)
    except UserError as error:
        return [f"\nThe old tables could not be read for a comparison: {error}"]
    changes = describe_changes(old_dataset, dataset)
    return ["\nCompared with the old tables:", *(f"  {line}" for line in changes)]


def _format_spec(spec: TableSource, old_file: Path | None) -> str:
    """The text of source.yaml. It keeps the comments and the key order of `old_file`."""
    editor = YAML()
    document = editor.load(old_file or f"{SPEC_HEADER}format: {spec.format}\n")
    for key, value in spec.model_dump().items():
        if value == "":
            document.pop(key, None)
        elif document.get(key) != value:
            document[key] = value
    editor.dump(document, text := StringIO())
    return text.getvalue()

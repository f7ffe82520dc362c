"""Edit params.yaml in place."""

from io import BytesIO
from typing import Any

from ruamel.yaml import YAML

from nodewise.cli.atomic import write_files
from nodewise.config.keys import flatten_keys
from nodewise.config.reading import PARAMS_FILE, read_yaml


def set_params(values: dict[str, Any], remove_others: bool = False) -> list[str]:
    """Set `values` by dotted key, keeping the file's comments and key order.

    With `remove_others`, keys that are not in `values` are deleted. Returns a line for each change.
    """
    old_values = flatten_keys(read_yaml(PARAMS_FILE))
    editor = YAML()
    document = editor.load(PARAMS_FILE)
    if remove_others:
        _remove_other_keys(document, values)
    for key, value in values.items():
        *sections, name = key.split(".")
        mapping = document
        for section in sections:
            if not isinstance(mapping.get(section), dict):
                mapping[section] = {}
            mapping = mapping[section]
        if name not in mapping or mapping[name] != value:
            mapping[name] = value
    editor.dump(document, buffer := BytesIO())
    write_files({PARAMS_FILE: buffer.getvalue()})
    new_values = flatten_keys(read_yaml(PARAMS_FILE))
    return [
        f"{key}: {old_values.get(key, '(unset)')} -> {new_values.get(key, '(unset)')}"
        for key in old_values | new_values
        if old_values.get(key) != new_values.get(key)
    ]


def _remove_other_keys(
    section: dict[str, Any], kept_values: dict[str, Any], prefix: str = ""
) -> None:
    for name, value in list(section.items()):
        key = f"{prefix}{name}"
        if isinstance(value, dict) and any(other.startswith(f"{key}.") for other in kept_values):
            _remove_other_keys(value, kept_values, f"{key}.")
        elif key not in kept_values:
            del section[name]

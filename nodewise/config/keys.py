"""Conversion between nested sections and the dotted keys of `dvc exp run -S`."""

from typing import Any


def flatten_keys(tree: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """Convert {"a": {"b": 1}} to {"a.b": 1}. An empty section stays a value."""
    flat: dict[str, Any] = {}
    for key, value in tree.items():
        if isinstance(value, dict) and value:
            flat |= flatten_keys(value, f"{prefix}{key}.")
        else:
            flat[prefix + key] = value
    return flat


def nest_keys(flat: dict[str, Any]) -> dict[str, Any]:
    """The inverse of `flatten_keys`."""
    tree: dict[str, Any] = {}
    for key, value in flat.items():
        *sections, leaf_key = key.split(".")
        parent = tree
        for section in sections:
            parent = parent.setdefault(section, {})
        parent[leaf_key] = value
    return tree


def format_param_value(value: Any) -> str:
    """`value` in the syntax of params.yaml, without spaces."""
    if isinstance(value, list):
        return f"[{','.join(map(format_param_value, value))}]"
    return str(value).lower() if isinstance(value, bool) else str(value)


def format_assignments(values: dict[str, Any]) -> str:
    """Space-separated `key=value` pairs."""
    return " ".join(f"{key}={format_param_value(value)}" for key, value in values.items())

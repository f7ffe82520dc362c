"""Parse and validate YAML settings. Every error message names the file and the key."""

from pathlib import Path
from typing import Any, TypeVar, get_args

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from nodewise.errors import UserError, suggest_name

PARAMS_FILE = Path("params.yaml")
MAX_FILE_BYTES, MAX_VALUE_COUNT, MAX_DEPTH = 10**6, 100_000, 20
SchemaType = TypeVar("SchemaType", bound=BaseModel)


def read_yaml(path: Path, is_trusted: bool = False) -> dict[str, Any]:
    """Scalars stay strings for the schema to convert: YAML misreads `1e-05`, `no` and `2024`.

    With `is_trusted` it uses libyaml, which is faster but overflows the stack on deep nesting.
    """
    loader = yaml.CBaseLoader if is_trusted and yaml.__with_libyaml__ else yaml.BaseLoader
    try:
        with path.open("rb") as file:
            if path.stat().st_size > MAX_FILE_BYTES:
                raise UserError(f"{path} is over {MAX_FILE_BYTES:,} bytes, the limit for settings.")
            content = yaml.load(file, loader)
        _check_expanded_size(content, path)
    except RecursionError:
        raise UserError(f"{path} is nested more than {MAX_DEPTH} deep. Flatten it.") from None
    except FileNotFoundError:
        raise UserError(f"There is no {path}. Run this in the project's root directory.") from None
    except yaml.YAMLError as error:
        raise UserError(f"{path} is not valid YAML: {error}") from None
    if not isinstance(content, dict):
        raise UserError(f"{path} must hold `key: value` lines.")
    return content


def _check_expanded_size(content: Any, path: Path) -> None:
    """Limit the depth and size, since a few YAML aliases can expand to billions of values."""
    level, value_count = [content], 0
    for _ in range(MAX_DEPTH):
        containers = [
            item.values() if isinstance(item, dict) else item
            for item in level
            if isinstance(item, dict | list)
        ]
        if (value_count := value_count + sum(map(len, containers))) > MAX_VALUE_COUNT:
            raise UserError(
                f"{path} expands to over {MAX_VALUE_COUNT:,} values, which is the limit."
            )
        level = [value for container in containers for value in container]
    if level:
        raise RecursionError


def validate_settings(
    schema: type[SchemaType], content: dict[str, Any], origin: Path | str
) -> SchemaType:
    """Convert `content` to `schema`, or raise UserError with `origin` before each error."""
    try:
        return schema.model_validate(content)
    except ValidationError as error:
        messages = (f"{origin}: {_format_error(schema, details)}" for details in error.errors())
        raise UserError("\n".join(messages)) from None


def _format_error(schema: type[BaseModel], details: ErrorDetails) -> str:
    path = [str(part) for part in details["loc"]]
    key = ".".join(path)
    match details["type"]:
        case "extra_forbidden":
            return (
                f"{key} is not a known key. {suggest_name(path[-1], _list_keys(schema, path[:-1]))}"
            )
        case "missing":
            return f"{key} is missing. Add it."
        case "value_error":
            return f"{key}: {details['ctx']['error']}".removeprefix(": ")
        case "model_type":
            return (
                f"{key} is {details['input']!r}, but it should be a section of `key: value` lines."
            )
    constraint = details["msg"].replace("Input", "it").split(", unable")[0]
    return f"{key} is {details['input']!r}, but {constraint[0].lower()}{constraint[1:]}."


def _list_keys(schema: Any, path: list[str]) -> list[str]:
    for part in path:
        type_arguments = get_args(schema)
        schema = type_arguments[-1] if type_arguments else schema.model_fields[part].annotation
    return list(schema.model_fields)

"""The schema of source.yaml, for each kind of source."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, NonNegativeInt, field_validator, model_validator

from nodewise.config.reading import read_yaml, validate_settings
from nodewise.config.section import Section
from nodewise.data.task import MetricName, TaskName
from nodewise.errors import UserError, suggest_name

SPEC_FILE = "source.yaml"
# No part starts with a dot or a slash, so a path cannot leave its directory.
RELATIVE_PATH_PATTERN = r"^\w[\w.+() -]*(/\w[\w.+() -]*)*$"
RelativePath = Annotated[str, Field(pattern=RELATIVE_PATH_PATTERN)]
FILE_KEYS = ("nodes", "edges", "graph", "features")


class SourceSpec(Section):
    format: Annotated[int, Field(ge=1, le=1)] = 1
    kind: str
    credit: str = ""
    metric: MetricName = "accuracy"
    positive_class: str = ""

    @field_validator("positive_class", mode="before")
    @classmethod
    def format_class_name(cls, value: Any) -> Any:
        """The API's labels may be numbers or booleans, and class names are text."""
        return str(value) if np.isscalar(value) else value


class RemoteFile(Section):
    path: RelativePath  # relative to the mirror's root
    url: Annotated[str, Field(pattern=r"^https?://")]
    sha256: Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]


class BenchmarkSource(SourceSpec):
    classes: list[str] = Field(default_factory=list)
    unlabelled: list[NonNegativeInt] = Field(default_factory=list)


class NpzSource(BenchmarkSource):
    file: RemoteFile


class PygSource(BenchmarkSource):
    dataset: Annotated[str, Field(pattern=r"^[A-Z]\w*$")]
    arguments: dict[
        Literal["name", "split", "geom_gcn_preprocess", "to_undirected"], RelativePath
    ] = Field(default_factory=dict)
    files: list[RemoteFile] = Field(default_factory=list)


class TableSource(SourceSpec):
    """A source of user files. Each key is also a flag of `nodewise add`."""

    metric: MetricName = "auto"
    nodes: str = ""
    edges: str = ""
    graph: str = ""
    features: str = ""
    id: str = ""
    label: str = ""
    task: TaskName = "auto"
    split: str = ""
    group_column: str = ""
    source: str = ""
    target: str = ""
    weight: str = ""
    ignore: list[str] = Field(default_factory=list)
    missing: list[str] = Field(default_factory=list)
    keep: list[str] = Field(default_factory=list)
    keep_column: list[str] = Field(default_factory=list)
    unknown_nodes: Literal["error", "drop", "add"] = "error"
    file_encoding: str = ""
    decimal: Literal["auto", ".", ","] = "auto"
    dates: Literal["auto", "day-first", "month-first"] = "auto"
    columns: dict[str, Literal["number", "boolean", "date", "category", "text"]] = Field(
        default_factory=dict
    )

    @model_validator(mode="after")
    def check_input_files(self) -> Self:
        if bool(self.graph) == bool(self.nodes) or (self.graph and self.edges):
            raise ValueError("give either --nodes, with --edges, or --graph.")
        return self


SPEC_TYPES: dict[str, type[SourceSpec]] = {
    "karate": SourceSpec,
    "npz": NpzSource,
    "pyg": PygSource,
    "synthetic": SourceSpec,
    "tables": TableSource,
}


def read_spec(directory: Path) -> SourceSpec:
    path = directory / SPEC_FILE
    if not path.is_file():
        source_names = sorted(spec.parent.name for spec in directory.parent.glob(f"*/{SPEC_FILE}"))
        raise UserError(
            f"data.name: there is no {path}. {suggest_name(directory.name, source_names)}"
        )
    content = read_yaml(path)
    kind = str(content.get("kind", ""))
    if kind not in SPEC_TYPES:
        raise UserError(f"{path}: kind is {kind!r}. {suggest_name(kind, SPEC_TYPES)}")
    spec = validate_settings(SPEC_TYPES[kind], content, path)
    for key in FILE_KEYS:  # DVC tracks only the source directory
        if (name := getattr(spec, key, "")) and not re.match(RELATIVE_PATH_PATTERN, name):
            raise UserError(f"{path}: {key} must name a file in this directory, not {name!r}.")
    return spec

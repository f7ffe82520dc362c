"""The `evaluate` and `plot` sections."""

from typing import Annotated, Literal

from pydantic import Field

from nodewise.config.section import Section, Seed


class Evaluate(Section):
    coverage: Annotated[float, Field(gt=0, lt=1)] = 0.9
    decimals: Annotated[int, Field(ge=2, le=8)] = 4


class Plot(Section):
    dpi: Annotated[int, Field(ge=50, le=600)] = 120
    node_ids: Literal["auto", "always", "never"] = "auto"
    graph_nodes: Annotated[int, Field(ge=10, le=5000)] = 400
    embedding_nodes: Annotated[int, Field(ge=10, le=50000)] = 1000
    seed: Seed = 42

"""The `walks` section."""

from typing import Annotated

from pydantic import Field

from nodewise.config.section import Count, Section, Seed


class Walks(Section):
    dimensions: Annotated[int, Field(ge=1, le=2048)] = 128
    per_node: Annotated[int, Field(ge=1, le=1000)] = 10
    length: Annotated[int, Field(ge=2, le=1000)] = 40
    window: Count = 10
    p: Annotated[float, Field(ge=0.05, le=20)] = 1.0
    q: Annotated[float, Field(ge=0.05, le=20)] = 1.0
    seed: Seed = 42

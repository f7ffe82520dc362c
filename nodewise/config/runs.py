"""The `runs` section."""

from typing import Annotated

from pydantic import Field

from nodewise.config.section import Section, Seed


class Runs(Section):
    count: Annotated[int, Field(ge=1, le=1000)] = 10
    seed: Seed = 42

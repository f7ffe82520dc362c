"""The `data` section."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from nodewise.config.section import Fraction, NonNegative, Section, Seed


class Synthetic(Section):
    nodes: Annotated[int, Field(ge=10, le=10**8)] = 2000
    degree: Annotated[float, Field(ge=0, le=1000)] = 10.0
    classes: Annotated[int, Field(ge=2, le=1000)] = 4
    features: Annotated[int, Field(ge=1, le=20_000)] = 16
    signal: NonNegative = 1.0
    homophily: Fraction = 0.7
    seed: Seed = 42

    @model_validator(mode="after")
    def check_size(self) -> Self:
        if self.nodes < 3 * self.classes:
            raise ValueError(f"nodes={self.nodes} must be at least 3 times classes={self.classes}.")
        if self.nodes * max(self.degree, self.features) > 2 * 10**9:
            raise ValueError("nodes * max(degree, features) can be at most 2,000,000,000.")
        return self


class Data(Section):
    root: str = "data/sources"
    name: str = "karate"
    synthetic: Synthetic = Field(default_factory=Synthetic)

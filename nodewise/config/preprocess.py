"""The `preprocess` and `split` sections."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from nodewise.config.section import Count, Section, Seed, Share


class Preprocess(Section):
    symmetric: bool = True
    reverse: bool = False
    edge_weights: bool = True
    self_loops: bool = True
    normalization: Literal["symmetric", "row", "none"] = "symmetric"


class Split(Section):
    kind: Literal["source", "stratified", "per_class"] = "source"
    val: Share = 0.2
    test: Annotated[float, Field(gt=0, lt=1)] = 0.3
    per_class: Count = 20
    repeats: Annotated[int, Field(ge=1, le=100)] = 1
    seed: Seed = 42

    @model_validator(mode="after")
    def check_training_share(self) -> Self:
        if self.val + self.test >= 1:
            raise ValueError(
                f"split.val and split.test must add up to less than 1: {self.val} + {self.test}."
            )
        return self

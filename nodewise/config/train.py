"""The `train` section."""

from typing import Annotated, Any, Literal

from pydantic import Field, field_validator

from nodewise.config.section import Count, NonNegative, Positive, Section


class Train(Section):
    lr: Positive = 0.01
    weight_decay: NonNegative = 0.0005
    optimizer: Literal["adam", "adamw"] = "adam"
    max_epochs: Count = 500
    patience: Count = 50
    monitor: Literal["auto", "loss"] = "auto"
    device: Literal["auto", "cpu", "cuda"] = "auto"
    trace: bool = False
    batch_size: Annotated[int, Field(ge=0)] = 0
    fanout: list[Count] = Field(default=[10], min_length=1)

    @field_validator("fanout", mode="before")
    @classmethod
    def wrap_in_list(cls, fanout: Any) -> Any:
        return fanout if isinstance(fanout, list) else [fanout]

    def get_fanouts(self, hop_count: int) -> list[int]:
        """One fanout for each hop. The last value of `fanout` is repeated as needed."""
        return (self.fanout + self.fanout[-1:] * hop_count)[:hop_count]

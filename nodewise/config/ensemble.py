"""The `ensemble` section."""

from typing import Any

from pydantic import Field, field_validator

from nodewise.config.models import ESTIMATOR_CLASSES
from nodewise.config.section import Section
from nodewise.errors import suggest_name

AUTO, MODEL = "auto", "model"
# The members stage computes no random-walk features.
MEMBER_NAMES = (AUTO, MODEL, *(name for name in ESTIMATOR_CLASSES if name != "random_walk"))


class EnsembleSettings(Section):
    members: list[str] = Field(default=[AUTO], min_length=1)

    @field_validator("members", mode="before")
    @classmethod
    def wrap_in_list(cls, members: Any) -> Any:
        return members if isinstance(members, list) else [members]

    @field_validator("members")
    @classmethod
    def check_names(cls, names: list[str]) -> list[str]:
        if unknown_name := next((name for name in names if name not in MEMBER_NAMES), None):
            raise ValueError(
                f"there is no member {unknown_name!r}. {suggest_name(unknown_name, MEMBER_NAMES)}"
            )
        return list(dict.fromkeys(names))

    @property
    def is_auto(self) -> bool:
        return AUTO in self.members

    @property
    def estimator_names(self) -> list[str]:
        """The built-in estimators that `members` names explicitly."""
        return [name for name in self.members if name not in (AUTO, MODEL)]

"""What the train stage has fitted, as arrays. Reading it imports no estimator."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from nodewise.data import artifacts
from nodewise.data.artifacts import nest_content, unnest_content
from nodewise.data.matrices import Matrix, pack_matrix, unpack_matrix
from nodewise.data.members import Member
from nodewise.data.predictions import Run


@dataclass(frozen=True)
class ModelRuns:
    runs: list[Run]
    predictors: dict[str, Any]  # `pack_predictors` of those runs
    member: Member  # the model as a candidate for the ensemble
    walks: Matrix  # the training graph's, if the model reads them

    def save(self, path: Path) -> None:
        content = nest_content("predictors", self.predictors)
        content |= nest_content("member", self.member.get_state()) | {"runs": self.runs}
        artifacts.save(path, "runs", **content, **nest_content("walks", pack_matrix(self.walks)))

    @classmethod
    def load(cls, path: Path) -> Self:
        content = artifacts.load(path, "runs")
        return cls(
            [Run(*run) for run in content["runs"]],
            unnest_content("predictors", content),
            Member.from_state(unnest_content("member", content)),
            unpack_matrix(unnest_content("walks", content)),
        )

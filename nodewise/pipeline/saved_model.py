"""The saved ensemble: its members' predictors, and all that is needed to use them on new nodes."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from nodewise.config.reading import validate_settings
from nodewise.config.schema import Params
from nodewise.data import artifacts
from nodewise.data.artifacts import Loader, nest_content, unnest_content
from nodewise.data.features import EngineeringState
from nodewise.data.matrices import Matrix, make_empty_matrix
from nodewise.data.predictions import Run
from nodewise.data.schema import Schema
from nodewise.data.task import Task
from nodewise.ensemble.building import CalibratedWeighting
from nodewise.estimators import check_import_permitted, unpack_predictors
from nodewise.estimators.base import Predictor, Tags
from nodewise.tasks import restore_task

PackedPredictors = dict[str, Any]  # the result of `pack_predictors`


class TrainingNodes(NamedTuple):
    """What a model knows of its training graph's nodes, in their order. It has no id or label."""

    is_labelled: np.ndarray  # whether the final predictors were fitted on the node's label
    subsets: np.ndarray  # the `split` column of predictions.csv
    labelled_outputs: np.ndarray  # the labelled nodes' outputs in predictions.csv
    inputs_digest: str  # of all ids, columns and edges
    # These two are empty unless a member needs the training graph.
    id_digests: np.ndarray
    labels_digest: str


@dataclass(frozen=True)
class SavedModel:
    task: Task
    schema: Schema
    main: CalibratedWeighting
    fallback: CalibratedWeighting | None  # for nodes without a path to the training graph
    members: dict[str, PackedPredictors]  # those with a weight
    runs: list[Run]  # the scored runs of the model, which need not be a member
    run_predictors: PackedPredictors
    # The training graph's, if the model uses them. Recomputed ones could differ by machine.
    walks: Matrix
    engineering: EngineeringState  # empty unless a member reads the engineered features
    nodes_digest: str  # of the training graph
    training_nodes: TrainingNodes | None  # None in older formats, which have no refit

    @cached_property
    def params(self) -> Params:
        """The sections `preprocess`, `split` and `model`."""
        return validate_settings(Params, self.run_predictors["params"], "the saved model")

    @cached_property
    def predictors(self) -> dict[str, list[Predictor]]:
        """Each member's predictors, whose outputs are averaged."""
        return {name: unpack_predictors(content) for name, content in self.members.items()}

    @cached_property
    def tags(self) -> dict[str, Tags]:
        """The tags of each member's estimator."""
        return {name: each[0].estimator.get_tags() for name, each in self.predictors.items()}

    def save(self, path: Path) -> None:
        content = nest_content("main", self.main.get_state())
        content |= nest_content("fallback", self.fallback.get_state() if self.fallback else {})
        for name, predictors in self.members.items():
            content |= nest_content(f"members/{name}", predictors)
        content |= nest_content("run_predictors", self.run_predictors)
        content |= nest_content("engineering", self.engineering)
        content |= nest_content(
            "nodes", self.training_nodes._asdict() if self.training_nodes else {}
        )
        artifacts.save(
            path,
            "model",
            task=self.task.get_state(),
            schema=self.schema,
            nodes_digest=self.nodes_digest,
            runs=self.runs,
            member_names=list(self.members),
            **({"walks": self.walks} if self.walks.shape[1] else {}),
            **content,
        )

    @classmethod
    def load(cls, path: Path, own_model: str = "", load_content: Loader = artifacts.load) -> Self:
        """Read a file of `save`.

        Args:
            path: The file.
            own_model: The `module:Class` that the user permits to be imported.
            load_content: Reads the artifact. `migrations.load_artifact` also accepts older formats.
        """
        content = load_content(path, "model")
        task, run_predictors = (
            restore_task(content["task"]),
            unnest_content("run_predictors", content),
        )
        members = {
            name: unnest_content(f"members/{name}", content) for name in content["member_names"]
        }
        for predictors in (run_predictors, *members.values()):
            check_import_permitted(predictors, path, own_model)
        fallback, nodes = unnest_content("fallback", content), unnest_content("nodes", content)
        return cls(
            task,
            content["schema"],
            CalibratedWeighting.from_state(task, unnest_content("main", content)),
            CalibratedWeighting.from_state(task, fallback) if fallback else None,
            members,
            [Run(*run) for run in content["runs"]],
            run_predictors,
            content.get("walks", make_empty_matrix()),
            unnest_content("engineering", content),
            content["nodes_digest"],
            TrainingNodes(**nodes) if nodes else None,
        )

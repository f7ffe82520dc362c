"""The base class of estimators that read the engineered features."""

import numpy as np

from nodewise.data.features import EngineeredFeatures, Features, Sizes
from nodewise.data.graph import Graph
from nodewise.data.labels import Labels
from nodewise.data.matrices import Matrix, count_bytes
from nodewise.data.task import Task
from nodewise.errors import UserError
from nodewise.estimators.base import Estimator, ExecutionPlan, Tags
from nodewise.features.known_labels import LabelPropagator
from nodewise.features.known_values import ValuePropagator
from nodewise.runtime.memory import MemoryEstimate

GRAPH_TAGS = Tags(uses_engineered=True, uses_labels=True)
COLUMN_TAGS = Tags(uses_engineered=True, uses_edges=False)
LABEL_BYTES_PER_OUTPUT = 60
# For a number, the label features already sum up the many neighbourhood features.
NEIGHBORHOOD_SCALE_BY_TASK = {"regression": 0.25}
PROPAGATOR_BY_TASK = {"classification": LabelPropagator, "regression": ValuePropagator}


class EngineeredEstimator(Estimator):
    """With GRAPH_TAGS its rows have columns, neighbourhood and known labels, and else columns."""

    def list_feature_blocks(self, features: Features) -> list[Matrix]:
        engineered = self.get_engineered(features)
        return [engineered.columns, *[engineered.neighborhood] * self.tags.uses_edges]

    def plan_execution(self, sizes: Sizes) -> ExecutionPlan:
        """A run copies the rows that it predicts, and has a few floats for each node and output."""
        label_bytes = LABEL_BYTES_PER_OUTPUT * sizes.node_count * sizes.output_width
        edge_bytes = 2 * count_bytes(sizes.adjacency) * self.tags.uses_labels
        return ExecutionPlan(
            MemoryEstimate(sizes.feature_bytes + edge_bytes, sizes.feature_bytes + label_bytes)
        )

    def precompute(self, graph: Graph, features: Features, task: Task) -> None:
        if self.tags.uses_labels:
            self.get_propagator(graph, features, task)

    def build_rows(
        self, graph: Graph, features: Features, task: Task, known_labels: Labels, nodes: np.ndarray
    ) -> np.ndarray:
        blocks = [block[nodes] for block in self.list_feature_blocks(features)]
        if self.tags.uses_labels:
            if task.name in NEIGHBORHOOD_SCALE_BY_TASK:
                blocks[1] = blocks[1] * NEIGHBORHOOD_SCALE_BY_TASK[task.name]
            propagator = self.get_propagator(graph, features, task)
            blocks.append(propagator.get_features(task.make_inputs(known_labels))[nodes])
        return np.hstack(blocks)

    def get_engineered(self, features: Features) -> EngineeredFeatures:
        assert features.engineered, f"{self.name} needs Features.engineered"
        if not self.tags.uses_edges and not features.columns.width:
            raise UserError(f"{self.name} reads only columns, and the source has none.")
        return features.engineered

    def get_propagator(self, graph: Graph, features: Features, task: Task) -> LabelPropagator:
        """All estimators share it, and so the label features of a fold."""
        engineered, key = self.get_engineered(features), (task.name, task.output_width)
        if key not in engineered.cache or engineered.cache[key].graph is not graph:
            engineered.cache[key] = PROPAGATOR_BY_TASK[task.name](
                graph, engineered, task.output_width
            )
        return engineered.cache[key]

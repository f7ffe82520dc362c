"""Logistic regression on random-walk features, and so on the edges alone."""

from nodewise.config.search import SearchSpace
from nodewise.data.features import Features
from nodewise.data.graph import Graph
from nodewise.data.matrices import Matrix
from nodewise.data.task import Task
from nodewise.errors import UserError
from nodewise.estimators.base import Tags
from nodewise.estimators.logreg import INVERSE_STRENGTHS, LogregEstimator
from nodewise.features.scaling import FeatureScaler


class RandomWalkEstimator(LogregEstimator):
    tags = Tags(uses_columns=False, uses_walks=True, is_inductive=False, is_seeded=False)
    search_space = SearchSpace(
        {
            "model.random_walk.c": INVERSE_STRENGTHS,
            "model.features": ("raw", "standard"),
            "model.walk_features": (True,),
        }
    )

    def list_feature_blocks(self, features: Features) -> list[Matrix]:
        return [features.walks]

    def get_fit_input(
        self, graph: Graph, features: Features, task: Task
    ) -> tuple[FeatureScaler, Matrix]:
        if not self.params.model.walk_features:  # the featurize stage does not read model.name
            raise UserError("params.yaml: model.name=random_walk needs model.walk_features=true.")
        return super().get_fit_input(graph, features, task)

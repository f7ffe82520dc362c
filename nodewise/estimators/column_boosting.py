"""`graph_boosting` on a node's own columns alone."""

from nodewise.estimators.engineered import COLUMN_TAGS
from nodewise.estimators.graph_boosting import GraphBoostingEstimator


class ColumnBoostingEstimator(GraphBoostingEstimator):
    tags = COLUMN_TAGS

"""nodewise from Python: the pipeline's code, with no project and no files. See docs/python.md."""

from nodewise.api.classifier import Classifier, fit, load
from nodewise.api.estimators import NodeClassifier, NodeRegressor
from nodewise.api.sources import Source, from_frames, from_networkx, from_pyg
from nodewise.errors import UserError

__all__ = [
    "Classifier",
    "NodeClassifier",
    "NodeRegressor",
    "Source",
    "UserError",
    "fit",
    "from_frames",
    "from_networkx",
    "from_pyg",
    "load",
]

"""The `model` section: the shared keys, and each model's own.

The settings are separate from the estimators, so that any stage can validate them without torch.
"""

import re
from typing import Annotated, Literal

from pydantic import Field, field_validator

from nodewise.config.section import Count, Depth, Fraction, NonNegative, Positive, Section, Share
from nodewise.errors import suggest_name

# The registry: each `model.name`, and its class in the module nodewise.estimators.<name>.
ESTIMATOR_CLASSES = {
    "gcn": "GCNEstimator",
    "sage": "SAGEEstimator",
    "gat": "GATEstimator",
    "sgc": "SGCEstimator",
    "cheb": "ChebNetEstimator",
    "appnp": "APPNPEstimator",
    "gprgnn": "GPRGNNEstimator",
    "mixhop": "MixHopEstimator",
    "gcnii": "GCNIIEstimator",
    "h2gcn": "H2GCNEstimator",
    "linkx": "LINKXEstimator",
    "fsgnn": "FSGNNEstimator",
    "grand": "GRANDEstimator",
    "hop_trees": "HopTreesEstimator",
    "graph_boosting": "GraphBoostingEstimator",
    "graph_forest": "GraphForestEstimator",
    "graph_kernel": "GraphKernelEstimator",
    "graph_mlp": "GraphMLPEstimator",
    "graph_linear": "GraphLinearEstimator",
    "label_sage": "LabelSAGEEstimator",
    "column_boosting": "ColumnBoostingEstimator",
    "mlp": "MLPEstimator",
    "majority": "MajorityEstimator",
    "logreg": "LogregEstimator",
    "trees": "TreesEstimator",
    "label_propagation": "LabelPropagationEstimator",
    "random_walk": "RandomWalkEstimator",
}
# Members of the default ensemble that have no settings to search, and so are not among `all`.
UNTUNED_NAMES = (
    "graph_boosting",
    "graph_forest",
    "graph_kernel",
    "graph_mlp",
    "graph_linear",
    "column_boosting",
)
Norm = Literal["none", "batch", "layer"]
ScalingKind = Literal["raw", "row_sum", "standard"]


class StackSettings(Section):
    skip: bool = False
    norm: Norm = "none"
    linear_head: bool = False


class Gcn(StackSettings):
    bias: bool = True
    decay: Literal["all", "first"] = "all"


class Gat(StackSettings):
    heads: Annotated[int, Field(ge=1, le=64)] = 8
    attention_dropout: Share = 0.0


class Cheb(Section):
    order: Depth = 2


class Appnp(Section):
    hops: Depth = 10
    alpha: Fraction = 0.1
    edge_dropout: Share = 0.0


class Gprgnn(Section):
    hops: Depth = 10
    alpha: Fraction = 1.0
    logit_dropout: Share = 0.5


class Mixhop(Section):
    hops: Depth = 2
    norm: Norm = "none"


class Gcnii(Section):
    alpha: Fraction = 0.1
    strength: Positive = 0.5
    layer_decay: NonNegative = 0.01


class H2gcn(Section):
    relu: bool = True


class Fsgnn(Section):
    hops: Depth = 3
    gate_decay: NonNegative = 0.001
    last_decay: NonNegative = 0.0001


class Grand(Section):
    hops: Depth = 4
    views: Annotated[int, Field(ge=1, le=32)] = 2
    node_dropout: Share = 0.5
    consistency: NonNegative = 1.0
    temperature: Positive = 0.5


class HopTrees(Section):
    hops: Depth = 2
    rate: Positive = 0.05
    leaves: Annotated[int, Field(ge=2, le=4096)] = 31
    column_share: Annotated[float, Field(gt=0, le=1)] = 0.5
    least_in_leaf: Count = 5


class Logreg(Section):
    c: Positive = 1.0
    max_iter: Count = 1000


class Trees(Section):
    count: Count = 100
    least_in_leaf: Count = 1


class LabelPropagation(Section):
    alpha: Annotated[float, Field(gt=0, lt=1)] = 0.9
    steps: Count = 50


class ModelSettings(Section):
    name: str = "gcn"
    layers: Depth = 2
    hidden: Annotated[int, Field(ge=1, le=8192)] = 64
    dropout: Share = 0.5
    input_dropout: Share = 0.0
    features: ScalingKind = "raw"
    walk_features: bool = False
    gcn: Gcn = Field(default_factory=Gcn)
    sage: StackSettings = Field(default_factory=StackSettings)
    gat: Gat = Field(default_factory=Gat)
    cheb: Cheb = Field(default_factory=Cheb)
    appnp: Appnp = Field(default_factory=Appnp)
    gprgnn: Gprgnn = Field(default_factory=Gprgnn)
    mixhop: Mixhop = Field(default_factory=Mixhop)
    gcnii: Gcnii = Field(default_factory=Gcnii)
    h2gcn: H2gcn = Field(default_factory=H2gcn)
    fsgnn: Fsgnn = Field(default_factory=Fsgnn)
    grand: Grand = Field(default_factory=Grand)
    hop_trees: HopTrees = Field(default_factory=HopTrees)
    logreg: Logreg = Field(default_factory=Logreg)
    trees: Trees = Field(default_factory=Trees)
    label_propagation: LabelPropagation = Field(default_factory=LabelPropagation)
    random_walk: Logreg = Field(default_factory=Logreg)

    @field_validator("name")
    @classmethod
    def check_name(cls, name: str) -> str:
        return check_model_name(name, list(ESTIMATOR_CLASSES))


def check_model_name(name: str, built_in_names: list[str]) -> str:
    """Return `name` if it is in `built_in_names` or has the form `module:Class`."""
    if name not in built_in_names and not re.fullmatch(r"\w+(\.\w+)*:\w+", name):
        raise ValueError(
            f"there is no model {name!r}. {suggest_name(name, built_in_names)} "
            "PyG's models are pyg:<Class>, and your own are module:Class."
        )
    return name

"""The `baselines` section: estimators that run beside the model, for comparison."""

from typing import Annotated, ClassVar

from pydantic import Field

from nodewise.config.models import LabelPropagation, Logreg, ScalingKind, Trees
from nodewise.config.section import Count, Section


class Baseline(Section):
    needs_columns: ClassVar[bool] = False  # known here, so that a stage can skip slow imports
    enabled: bool = True


class FeatureBaseline(Baseline):
    needs_columns = True
    features: ScalingKind = "raw"


class LogregBaseline(Logreg, FeatureBaseline):
    pass


class MlpBaseline(Baseline):
    needs_columns = True
    hidden: Annotated[int, Field(ge=1, le=8192)] = 64
    max_iter: Count = 500


class TreesBaseline(Trees, FeatureBaseline):
    pass


class LabelPropagationBaseline(LabelPropagation, Baseline):
    pass


class RandomWalkBaseline(LogregBaseline):
    needs_columns = False
    enabled: bool = False


class Baselines(Section):
    majority: Baseline = Field(default_factory=Baseline)
    logreg: LogregBaseline = Field(default_factory=LogregBaseline)
    mlp: MlpBaseline = Field(default_factory=MlpBaseline)
    trees: TreesBaseline = Field(default_factory=TreesBaseline)
    label_propagation: LabelPropagationBaseline = Field(default_factory=LabelPropagationBaseline)
    random_walk: RandomWalkBaseline = Field(default_factory=RandomWalkBaseline)

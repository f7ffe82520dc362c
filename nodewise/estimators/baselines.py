"""Estimators in the role of a baseline."""

from nodewise.config.baselines import Baseline, MlpBaseline
from nodewise.config.models import ModelSettings
from nodewise.config.schema import Params
from nodewise.config.train import Train
from nodewise.data.features import Features
from nodewise.estimators import make_estimator
from nodewise.estimators.base import Estimator


def make_baseline(name: str, settings: Baseline) -> Estimator:
    """The estimator for `settings`, which is the section `baselines.<name>` of params.yaml."""
    values = settings.model_dump(exclude={"enabled"})
    if isinstance(settings, MlpBaseline):
        from nodewise.estimators.mlp_baseline import MLPBaselineEstimator

        model = ModelSettings(name=name, hidden=settings.hidden, dropout=0)
        train = Train(weight_decay=0, max_epochs=settings.max_iter, device="cpu")
        return MLPBaselineEstimator(Params(model=model, train=train))
    changes = {"model.name": name, "model.features": values.pop("features", "raw")}
    changes |= {f"model.{name}.{key}": value for key, value in values.items()}
    params = Params().with_values(changes)
    uses_walks = make_estimator(params).tags.uses_walks
    return make_estimator(params.with_values({"model.walk_features": uses_walks}))


def lacks_columns(estimator: Estimator, features: Features) -> bool:
    """Whether `estimator` is a columns-only baseline, and `features` has no columns."""
    tags = estimator.tags
    return tags.uses_columns and not tags.uses_edges and not features.columns.width

"""The `model` section of each case that tests of all estimators run over."""

from nodewise.config.models import ESTIMATOR_CLASSES
from nodewise.config.schema import Params
from nodewise.estimators import make_estimator
from nodewise.estimators.network import NetworkEstimator

RESIDUAL_SETTINGS = {"skip": True, "norm": "batch", "linear_head": True}
MODEL_SETTINGS = {name: {"name": name} for name in ESTIMATOR_CLASSES}
MODEL_SETTINGS["random_walk"]["walk_features"] = True
MODEL_SETTINGS |= {
    f"residual {name}": {"name": name, name: RESIDUAL_SETTINGS} for name in ("gcn", "sage", "gat")
}
NETWORK_CASES = [
    case
    for case, settings in MODEL_SETTINGS.items()
    if isinstance(make_estimator(Params(model=settings)), NetworkEstimator)
]


def make_case_params(case, max_epochs, **model_settings):
    """One run of `case`, with `max_epochs` only if the estimator reads that key."""
    params = Params(runs={"count": 1}, model=MODEL_SETTINGS[case] | model_settings)
    is_iterative = "train.max_epochs" in make_estimator(params).get_param_keys()
    return params.with_values({"train.max_epochs": max_epochs}) if is_iterative else params

import numpy as np
import pytest

from nodewise.config.schema import Params
from nodewise.data.predictions import Run
from nodewise.errors import UserError
from nodewise.estimators import get_effective_settings, make_estimator
from nodewise.estimators.fitting import run_fit_job
from tests.estimators.cases import MODEL_SETTINGS, make_case_params
from tests.helpers import make_planted_dataset, prepare_data

DATA = prepare_data(make_planted_dataset(300, signal=1.3)).with_mock_walks().with_engineered()


@pytest.mark.parametrize("case", MODEL_SETTINGS)
def test_undeclared_key_is_refused_and_has_no_effect(case):
    effective_settings = get_effective_settings(Params(model=MODEL_SETTINGS[case]))
    changes = {"layers": 3, "hidden": 16, "dropout": 0.1, "input_dropout": 0.3}

    def fit_unvalidated(**model_settings):
        estimator = make_estimator(make_case_params(case, 4, **model_settings))
        return run_fit_job(estimator, DATA.fit_inputs, [Run(42, 0)])[0].outputs

    default_outputs = fit_unvalidated()
    for key, value in changes.items():
        has_effect = not np.array_equal(fit_unvalidated(**{key: value}), default_outputs)
        assert has_effect == (f"model.{key}" in effective_settings), key
        if not has_effect:
            with pytest.raises(UserError, match=f"model.{key} is .* does not read"):
                get_effective_settings(Params(model=MODEL_SETTINGS[case] | {key: value}))


@pytest.mark.parametrize(
    ("sections", "message"),
    [
        ({"model": {"appnp": {"alpha": 0.2}}}, r"model\.appnp\.alpha .* gcn does not read"),
        ({"model": {"name": "pyg:GNC"}}, "model.name .* not a supported PyG model"),
        ({"model": {"name": "nowhere:Net"}}, "model.name .*nowhere.* models/"),
        ({"model": {"name": "json:dumps"}}, "model.name .* not a torch Module"),
        (
            {"model": {"name": "pyg:GCN"}, "preprocess": {"self_loops": False}},
            "self_loops .* not read",
        ),
    ],
)
def test_unusable_settings_are_refused(sections, message):
    with pytest.raises(UserError, match=message):
        get_effective_settings(Params(**sections))

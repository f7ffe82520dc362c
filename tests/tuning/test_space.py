import pytest

from nodewise.config.models import ESTIMATOR_CLASSES
from nodewise.config.schema import Params
from nodewise.estimators import get_effective_settings
from nodewise.tuning.space import TrialSpace
from tests.tuning.helpers import PREPARED


@pytest.mark.parametrize("name", [*ESTIMATOR_CLASSES, "pyg:GIN"])
@pytest.mark.parametrize("node_count", [150, 40_000])
def test_every_choice_is_a_valid_setting_that_the_estimator_reads(name, node_count):
    params = Params(model={"name": name})
    space = TrialSpace(params, PREPARED.dataset.replace_graph(ids=[""] * node_count))
    for key, values in space.choices.items():
        assert key in get_effective_settings(params)
        assert all(params.with_values({key: value}) for value in values)
    assert ("model.features" in space.choices) == (
        "model.features" in get_effective_settings(params)
    )
    assert len(space.initial_trial_params) >= 1

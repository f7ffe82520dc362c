import re

import pytest

from nodewise.config.schema import Params
from nodewise.evaluation.advice import describe_baseline_above_model
from nodewise.evaluation.validation import OutOfFold
from nodewise.pipeline.train import train_model
from tests.evaluation.helpers import make_hard_predictions
from tests.helpers import make_planted_dataset, prepare_data

DATA = prepare_data(make_planted_dataset(60)).with_mock_walks()


def make_message(model_name, baseline_name):
    labels = DATA.dataset.labels
    model = make_hard_predictions(model_name, (labels + 1) % 3)
    methods = model, make_hard_predictions(baseline_name, labels)
    return describe_baseline_above_model(*(OutOfFold.from_runs(DATA.dataset, m) for m in methods))


@pytest.mark.parametrize("name", dict(Params().baselines))
def test_suggested_settings_train_baseline_as_model(name):
    settings = dict(re.findall(r"-S ([\w.]+)=(\w+)", make_message("gcn", name)))
    params = Params(runs={"count": 1}).with_values(settings)
    assert train_model(*DATA, params).predictions.name == name


def test_no_setting_is_suggested_if_model_has_name_of_baseline():
    assert "-S" not in make_message("mlp", "mlp")

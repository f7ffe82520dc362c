import re

import pytest

from nodewise.config.schema import Params
from nodewise.errors import UserError
from nodewise.estimators import make_estimator
from nodewise.estimators.fitting import compute_requirements
from nodewise.pipeline.train import train_model
from nodewise.runtime.workers import count_workers
from tests.helpers import make_planted_dataset, prepare_data


def test_settings_above_the_memory_limit_are_rejected_with_settings_that_fit(monkeypatch):
    data = prepare_data(make_planted_dataset(60_000))
    params = Params(model={"hidden": 2048}, train={"fanout": 10})

    def get_requirements(params):
        return compute_requirements([data.fit_inputs.plan_execution(make_estimator(params))])

    monkeypatch.delenv("NODEWISE_JOBS", raising=False)
    monkeypatch.setenv("NODEWISE_MEMORY", "2")
    with pytest.raises(UserError, match=r"gcn needs about .* there are 2\.0 GB") as error:
        train_model(*data, params)
    remedies = re.findall(r"would fit: (.*)\. To raise", str(error.value))[0].split("; ")
    for remedy in remedies:
        changes = dict(assignment.split("=") for assignment in remedy.split())
        requirements = get_requirements(params.with_values(changes))
        assert count_workers(requirements._replace(thread_count=1)) == 1
    monkeypatch.setenv("NODEWISE_MEMORY", "200")
    assert get_requirements(params).max_concurrency > 20

"""Properties of params validation on seeded random input."""

import random

import pytest
import yaml

from nodewise.config.keys import flatten_keys, nest_keys
from nodewise.config.schema import Params, load_params
from nodewise.errors import UserError


@pytest.mark.parametrize("seed", range(20))
def test_random_params_round_trip_or_error_names_key(tmp_path, seed):
    generator, file = random.Random(seed), tmp_path / "params.yaml"
    values = [0, 1, -1, 3, 0.5, 1e-5, 1e99, "nan", "no", "", True, None, [], [2], {"a": 1}, "row"]
    for key in generator.sample(list(flatten_keys(Params().model_dump())), 8):
        file.write_text(yaml.safe_dump(nest_keys({key: generator.choice(values)})))
        try:
            params = load_params(file)
        except UserError as error:
            assert key.rsplit(".", 1)[0] in str(error)
        else:
            file.write_text(yaml.safe_dump(params.model_dump()))
            assert load_params(file) == params

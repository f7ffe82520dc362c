from itertools import product

import numpy as np
import pytest

from nodewise.config.schema import Params
from nodewise.errors import UserError
from nodewise.evaluation.scoring import summarize_runs
from nodewise.pipeline.train import train_model
from nodewise.tuning.ablation import run_ablation
from tests.helpers import make_planted_dataset, prepare_data
from tests.tuning.helpers import PREPARED


def test_rows_match_train_and_effects_are_differences_of_their_means():
    grid = {"model.hidden": [16, 1], "train.lr": [0.01, 0.02]}
    params = Params(ablate={"grid": grid}, runs={"count": 3}, train={"max_epochs": 30})
    dataset, features = prepare_data(make_planted_dataset(600))
    assert dataset.fold_count > 1  # so the runs rotate through the folds
    ablation, scores = run_ablation(dataset, features, params), []
    for row, values in zip(ablation["rows"], product(*grid.values()), strict=True):
        row_params = params.with_values(dict(zip(grid, values, strict=True)))
        predictions = train_model(dataset, features, row_params).predictions
        assert summarize_runs(dataset, predictions).items() <= row.items()
        scores.append(row["test_score"])
    width_effect, lr_effect = ablation["effects"]
    assert width_effect["mean"] == pytest.approx(np.mean(scores[2:]) - np.mean(scores[:2]))
    assert lr_effect["mean"] == pytest.approx(np.mean(scores[1::2]) - np.mean(scores[::2]))
    assert width_effect["low"] < width_effect["mean"] < 0


def test_factor_that_the_model_does_not_read_is_rejected():
    params = Params(ablate={"grid": {"model.name": ["gcn", "sgc"], "model.hidden": [64, 8]}})
    with pytest.raises(UserError, match=r"model.name=sgc model.hidden=8: .* does not read"):
        run_ablation(*PREPARED, params)

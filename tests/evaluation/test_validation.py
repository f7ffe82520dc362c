import numpy as np

from nodewise.config.runs import Runs
from nodewise.config.schema import Params
from nodewise.data.dataset import PRIMARY_SPLIT, TEST, VAL
from nodewise.data.predictions import Predictions, plan_runs
from nodewise.evaluation.validation import OutOfFold
from tests.helpers import make_planted_dataset, prepare_dataset


def test_each_node_has_mean_output_of_runs_of_its_own_fold():
    dataset = prepare_dataset(make_planted_dataset(), Params(split={"repeats": 2}))
    runs = plan_runs(Runs(count=20, seed=0), len(dataset.splits))
    outputs = [np.full((len(dataset), 3), run.seed, np.float32) for run in runs]
    actual = OutOfFold.from_runs(dataset, Predictions("m", runs, outputs))

    nodes = np.flatnonzero(dataset.splits[PRIMARY_SPLIT] != TEST)
    assert np.array_equal(actual.labels.node_indices, nodes)
    own_splits = 2 * (dataset.splits[::2, nodes] == VAL).argmax(0)
    assert np.array_equal(actual.outputs[:, 0], own_splits + 5)  # seeds s and s + 10

"""What the training loop assumes about every built-in network."""

import numpy as np
import pytest
import torch

from nodewise.config.keys import flatten_keys
from nodewise.config.schema import Params
from nodewise.data.dataset import PRIMARY_SPLIT
from nodewise.estimators import make_estimator
from nodewise.nn.views import make_views
from tests.estimators.cases import MODEL_SETTINGS, NETWORK_CASES
from tests.helpers import make_irregular_dataset, make_planted_dataset, prepare_data

pytestmark = pytest.mark.parametrize("case", NETWORK_CASES)


def make_trainer(raw_dataset, params):
    """The estimator's trainer, and the prepared data set."""
    dataset, features = prepare_data(raw_dataset, params)
    _, fitter = make_estimator(params).get_fit_input(dataset.graph, features, dataset.task)
    return fitter.get_trainer(), dataset


@pytest.mark.parametrize("is_sparse", [False, True])
def test_replayed_epoch_is_bitwise_equal_to_an_eager_epoch(case, is_sparse):
    model = MODEL_SETTINGS[case] | {"input_dropout": 0.3 * is_sparse}
    if "gat" in case:
        gat_settings = {"attention_dropout": 0.3 * is_sparse, "norm": "layer"}
        model["gat"] = gat_settings | model.get("gat", {})
    train = {"max_epochs": 8, "optimizer": "adamw" if is_sparse else "adam", "trace": is_sparse}
    params = Params(model=model, train=train, split={"val": 0.2 * (case != "sgc")})
    node_count = 60 if is_sparse else 2400  # the larger count selects oneDNN's matrix product
    trainer, dataset = make_trainer(make_irregular_dataset(0, node_count, is_sparse)[0], params)
    fold = dataset.get_fold(PRIMARY_SPLIT)
    if not trainer.network_class.can_be_replayed:
        assert (case, trainer.replays) == ("label_sage", False)  # it draws a permutation each epoch
        return
    assert trainer.replays or not is_sparse
    trainer.replays = True
    replayed = trainer.fit_run(dataset.task, fold, 0)
    trainer.replays = False
    eager = trainer.fit_run(dataset.task, fold, 0)
    assert np.array_equal(replayed.curve.epochs, eager.curve.epochs, equal_nan=True)
    replayed_weights = replayed.network.state_dict()
    for key, weight in eager.network.state_dict().items():
        assert torch.equal(weight, replayed_weights[key]), key


def test_stem_is_shared_with_validation_only_without_dropout(case):
    params = Params(model=MODEL_SETTINGS[case])
    dropout_keys = [
        key
        for key in flatten_keys(params.model_dump())
        if key.startswith(f"model.{params.model.name}.") and "dropout" in key
    ]
    params = params.with_values(dict.fromkeys(dropout_keys, 0.5))
    trainer, dataset = make_trainer(make_planted_dataset(300, signal=1.3), params)
    network, view = trainer.make_network(dataset.task, 0), trainer.full_view
    is_deterministic = torch.equal(
        view.compute_stem(network.train()), view.compute_stem(network.eval())
    )
    assert is_deterministic == ("gat" not in case)
    training_data = trainer.get_training_data(dataset.get_fold(PRIMARY_SPLIT))
    assert is_deterministic or not training_data.shares_stem


@pytest.mark.parametrize("is_sparse", [False, True])
def test_receptive_field_is_exact(case, is_sparse):
    params = Params(model=MODEL_SETTINGS[case], preprocess={"symmetric": False})
    trainer, dataset = make_trainer(make_irregular_dataset(2, 90, is_sparse)[0], params)
    network = trainer.make_network(dataset.task, 0).eval()
    network.set_known_labels(dataset.get_fold(PRIMARY_SPLIT).train)
    groups = [np.array([3, 20, 88]), np.array([7, 20, 51])]
    expected = trainer.full_view.compute_logits(network)
    for nodes, view in zip(groups, make_views(trainer.inputs, groups, trainer.device), strict=True):
        torch.testing.assert_close(view.compute_logits(network), expected[nodes])

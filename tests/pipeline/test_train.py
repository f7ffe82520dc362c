import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
import torch_geometric

from benchmarks.project import ROOT
from nodewise.config.schema import Params
from nodewise.data.dataset import PRIMARY_SPLIT, TEST, TRAIN, VAL
from nodewise.data.model_runs import ModelRuns
from nodewise.errors import UserError
from nodewise.estimators import unpack_predictors
from nodewise.pipeline.train import refit_model, train_model
from nodewise.tasks.classification.metrics import compute_log_loss
from tests.helpers import change_test_labels, make_planted_dataset, prepare_data

DATA = DATASET, FEATURES = prepare_data(make_planted_dataset(signal=0.7))
OWN_MODEL_FILE = ROOT / "tests/fixtures/format_1/project/small_net.py"


def train_one_run(dataset=DATASET, features=FEATURES, **sections):
    """The training result, and its outputs."""
    result = train_model(dataset, features, Params(runs={"count": 1}, **sections))
    return result, result.predictions.average_runs(PRIMARY_SPLIT)


def test_run_is_independent_of_other_seeds_and_worker_count(monkeypatch):
    data = replace(DATASET, splits=DATASET.splits[:1], fold_count=1), FEATURES
    monkeypatch.setenv("NODEWISE_JOBS", "2")
    outputs = train_model(*data, Params(runs={"count": 4, "seed": 5})).predictions.outputs
    monkeypatch.setenv("NODEWISE_JOBS", "1")
    [expected] = train_model(*data, Params(runs={"count": 1, "seed": 7})).predictions.outputs
    assert np.array_equal(outputs[2], expected)
    assert not np.array_equal(outputs[1], expected)


def test_outputs_are_independent_of_test_labels_even_with_a_new_class():
    _, expected = train_one_run()
    assert np.array_equal(train_one_run(change_test_labels(DATASET))[1], expected)
    labels = DATASET.labels + 1
    labels[DATASET.get_nodes(TEST, PRIMARY_SPLIT)[0]] = 0
    task = replace(DATASET.task, output_names=("new", *DATASET.task.output_names))
    _, outputs = train_one_run(replace(DATASET, labels=labels, task=task))
    assert np.array_equal(outputs[:, 1:], expected)


@pytest.mark.parametrize("monitor", ["auto", "loss"])
def test_best_epoch_is_kept_and_early_stopping_counts_from_it(monitor):
    result, outputs = train_one_run(train={"patience": 7, "monitor": monitor})
    _, losses, scores = result.history.curves[0].T
    best_index = np.lexsort((losses, -scores))[0] if monitor == "auto" else losses.argmin()
    assert result.history.kept_epochs == [best_index + 1]
    assert len(losses) == best_index + 1 + 7
    labels = DATASET.get_labels(VAL, PRIMARY_SPLIT)
    loss = compute_log_loss(labels.values, outputs[labels.node_indices])
    assert loss == pytest.approx(losses[best_index], abs=1e-5)


def test_last_epoch_is_kept_and_traced_without_validation():
    data = prepare_data(make_planted_dataset(), Params(split={"val": 0}))
    result, outputs = train_one_run(*data, train={"max_epochs": 60, "patience": 2, "trace": True})
    assert result.history.kept_epochs == [60]
    assert np.array_equal(result.history.traces[0, -1], outputs.argmax(1))


def test_saved_runs_reproduce_their_outputs_and_the_refit_its_own(tmp_path):
    params = Params(runs={"count": 2}, model={"features": "standard"}, train={"max_epochs": 20})
    result = train_model(*DATA, params)
    refit_model(*DATA, params, result).save(tmp_path / "runs")
    loaded, labels = ModelRuns.load(tmp_path / "runs"), DATASET.get_labels(TRAIN, PRIMARY_SPLIT)
    for packed, expected in (
        (loaded.predictors, result.predictions.outputs),
        (loaded.member.refit.predictors, [loaded.member.refit.outputs]),
    ):
        predictors = unpack_predictors(packed)
        outputs = [predictor.predict(DATASET.graph, FEATURES, labels) for predictor in predictors]
        assert np.array_equal(outputs, expected)


@pytest.mark.parametrize("name", ["pyg:GCN", "pyg:GraphSAGE", "pyg:GAT", "pyg:GIN", "my_net:Net"])
def test_external_model_trains_as_in_a_plain_loop(name, tmp_path, monkeypatch):
    (tmp_path / "models").mkdir()
    (tmp_path / "models/my_net.py").write_bytes(OWN_MODEL_FILE.read_bytes())
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    dataset, features = prepare_data(make_planted_dataset(), Params(split={"val": 0}))
    result, outputs = train_one_run(
        dataset, features, model={"name": name, "hidden": 16}, train={"max_epochs": 10}
    )
    assert result.history.embedding.shape == (len(dataset), 3 if name == "pyg:GIN" else 16)

    torch.manual_seed(42)
    if name.startswith("pyg:"):
        network = getattr(torch_geometric.nn, name.removeprefix("pyg:"))(12, 16, 2, 3, dropout=0.5)
    else:
        network = sys.modules["my_net"].Net(12, 16, 3)
    x, labels = torch.tensor(features.columns.values), dataset.get_labels(TRAIN, PRIMARY_SPLIT)
    edge_index = torch.tensor(np.array(dataset.graph.adjacency.tocoo().coords[::-1])).long()
    optimizer = torch.optim.Adam(network.parameters(), 0.01, weight_decay=5e-4)
    for _ in range(10):
        optimizer.zero_grad()
        logits = network(x, edge_index)[labels.node_indices]
        torch.nn.functional.cross_entropy(logits, torch.tensor(labels.values).long()).backward()
        optimizer.step()
    expected = network.eval()(x, edge_index).softmax(1).detach()
    assert np.allclose(outputs, expected, atol=1e-4)


def test_non_finite_loss_error_names_the_seed():
    with pytest.raises(UserError, match=r"seed 4[23] is not finite"):
        train_model(*DATA, Params(runs={"count": 2}, train={"lr": 1e30}))


def test_random_walk_model_requires_walk_features():
    with pytest.raises(UserError, match=r"needs model\.walk_features=true"):
        train_one_run(model={"name": "random_walk"})

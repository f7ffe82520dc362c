import numpy as np
import pytest
import torch

from benchmarks.project import ROOT
from nodewise.config.schema import Params
from nodewise.data import artifacts
from nodewise.data.dataset import PRIMARY_SPLIT
from nodewise.data.features import Features
from nodewise.errors import UserError
from nodewise.estimators import load_predictor
from nodewise.evaluation.scoring import summarize_runs
from nodewise.io import load_source
from nodewise.nn.sampling import NeighborSampler
from nodewise.pipeline import storage
from nodewise.pipeline.train import train_model
from tests.helpers import (
    change_test_labels,
    compute_test_accuracy,
    make_irregular_dataset,
    make_planted_dataset,
    prepare_data,
)
from tests.nn.helpers import make_trainer

SAMPLING_SETTINGS = {"batch_size": 32, "fanout": 3, "max_epochs": 15}


@pytest.mark.parametrize("name", ["gcn", "sage"])
@pytest.mark.parametrize("is_sparse", [False, True])
def test_batch_with_all_neighbors_gives_the_full_graph_logits(name, is_sparse):
    params = Params(model={"name": name, "layers": 3}, preprocess={"symmetric": False})
    data = prepare_data(make_irregular_dataset(1, is_sparse=is_sparse)[0], params)
    full_trainer = make_trainer(data, params)
    sampling_trainer = make_trainer(data, params.with_values({"train.batch_size": 4}))
    network = full_trainer.make_network(data.dataset.task, 0).eval()
    sampler = NeighborSampler(sampling_trainer.inputs, 4, [99] * 3, full_trainer.device)
    nodes, expected = np.array([0, 7, 30, 59]), full_trainer.full_view.compute_logits(network)
    view = sampler.sample_view(nodes, np.random.default_rng(0))
    torch.testing.assert_close(view.compute_logits(network), expected[nodes])
    torch.testing.assert_close(sampling_trainer.full_view.compute_logits(network), expected)


def make_one_hop_sampler(batch_size):
    """A sampler with fanout 3 on 30 nodes, and the exact adjacency."""
    data = prepare_data(make_planted_dataset(30, mean_degree=10, homophily=0.3))
    trainer = make_trainer(data, Params(model={"layers": 1}, train=SAMPLING_SETTINGS))
    sampler = NeighborSampler(trainer.inputs, batch_size, [3], trainer.device)
    return sampler, data.features.normalized_adjacency.toarray()


def test_sampled_block_respects_the_fanout_and_is_unbiased():
    sampler, expected = make_one_hop_sampler(batch_size=30)
    generator, total = np.random.default_rng(0), 0
    for _ in range(2000):
        block = sampler.sample_view(np.arange(30), generator).stem_blocks[0]
        adjacency = block.adjacency @ torch.eye(30)
        assert (adjacency != 0).sum(1).max() <= 3 + 1
        total += adjacency.numpy()
    assert np.allclose(total / 2000, expected, atol=0.02)


def test_batches_contain_each_node_once():
    sampler, _ = make_one_hop_sampler(batch_size=7)
    batches = sampler.iterate_batches(np.arange(22), np.random.default_rng(0))
    assert sorted(np.concatenate([indices for _, indices in batches])) == list(range(22))


@pytest.mark.parametrize("model", [{"name": "gcn"}, {"name": "sage", "sage": {"norm": "batch"}}])
def test_sampled_training_learns_and_repeats_from_mapped_files(model, tmp_path, monkeypatch):
    dataset, features = prepare_data(make_planted_dataset(300))
    params = Params(model=model, train=SAMPLING_SETTINGS, runs={"count": 1})
    storage.save_dataset(tmp_path, change_test_labels(dataset), features.columns)
    storage.save_matrix(tmp_path / "normalized", features.normalized_adjacency)
    monkeypatch.setattr(artifacts, "MMAP_MIN_BYTES", 0)
    mapped_dataset = storage.load_dataset(tmp_path, with_schema=True)
    mapped_features = Features(
        storage.load_feature_matrix(tmp_path / storage.FEATURES_FILE),
        normalized_adjacency=storage.load_matrix(tmp_path / "normalized"),
    )
    assert not mapped_features.columns.values.flags.owndata

    result = train_model(dataset, features, params)
    expected = result.predictions.average_runs(PRIMARY_SPLIT)
    assert compute_test_accuracy(dataset, expected) > 0.9
    mapped_predictions = train_model(mapped_dataset, mapped_features, params).predictions
    assert np.array_equal(mapped_predictions.average_runs(PRIMARY_SPLIT), expected)
    result.predictors[0].save(tmp_path / "predictor")
    known_labels = dataset.get_fold(PRIMARY_SPLIT).train
    outputs = load_predictor(tmp_path / "predictor").predict(dataset.graph, features, known_labels)
    assert np.array_equal(outputs, result.predictions.outputs[0])


@pytest.mark.slow
def test_sampling_is_within_one_point_of_full_batch_on_coauthor_cs(mirror):
    data = prepare_data(load_source(ROOT / "benchmarks/sources/coauthor-cs"))

    def compute_accuracy(**train_settings):
        result = train_model(*data, Params(runs={"count": 1}, train=train_settings))
        return summarize_runs(data.dataset, result.predictions)["accuracy"]

    full_batch_accuracy = compute_accuracy(max_epochs=100)
    assert compute_accuracy(max_epochs=15, batch_size=1024) > full_batch_accuracy - 0.01


@pytest.mark.parametrize(
    ("sections", "message"),
    [
        ({"train": {"fanout": [5, 5]}}, "until you set train.batch_size"),
        ({"train": {"batch_size": 8}, "model": {"name": "gat"}}, "gat does not read"),
    ],
)
def test_ineffective_sampling_settings_are_rejected(sections, message):
    with pytest.raises(UserError, match=message):
        train_model(*prepare_data(make_planted_dataset()), Params(**sections))

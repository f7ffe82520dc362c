import sys
from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from nodewise import api
from nodewise.config.schema import Params
from nodewise.config.walks import Walks
from nodewise.data.matrices import as_csr, build_adjacency
from nodewise.errors import UserError
from nodewise.features.walks import RandomWalker, compute_walk_features
from nodewise.pipeline.train import train_model
from nodewise.tuning.compare import compare_models
from tests.helpers import (
    list_stages_run,
    make_planted_dataset,
    prepare_data,
    read_project_json,
    requires_gensim,
)

SMALL_WALKS = Walks(dimensions=16, length=20)
WALK_MODEL_SETTINGS = {
    "runs.count": 1,
    "model": {"name": "sgc", "walk_features": True},
    "train.max_epochs": 5,
    "walks": SMALL_WALKS.model_dump(),
    "ensemble.members": ["model"],
}


@pytest.mark.parametrize(("p", "q"), [(1, 1), (0.25, 2), (4, 0.5)])
def test_steps_follow_node2vec_transition_probabilities(p, q):
    # After the step 0 -> 1, the candidates 0, 2 and 3 are at distance 0, 1 and 2 from node 0.
    directed_adjacency = build_adjacency(
        np.array([0, 0, 1, 1]), np.array([1, 2, 2, 3]), 4, np.array([1, 1, 2, 3])
    )
    walker = RandomWalker(
        as_csr(directed_adjacency + directed_adjacency.T),
        Walks(length=3, p=p, q=q),
        np.random.default_rng(0),
    )
    walks = walker.sample_walks(np.zeros(40_000, int))
    third_nodes = walks[walks[:, 1] == 1, 2]
    expected = np.array([1 / p, 0, 2, 3 / q])
    assert np.bincount(third_nodes) / len(third_nodes) == pytest.approx(
        expected / expected.sum(), abs=0.012
    )


@requires_gensim
def test_features_are_determined_by_seed_and_zero_for_isolated_nodes():
    adjacency = as_csr(sparse.block_diag([make_planted_dataset(60).graph.adjacency, [[0]]]))
    features = compute_walk_features(adjacency, SMALL_WALKS)
    assert np.array_equal(features, compute_walk_features(adjacency, SMALL_WALKS))
    assert not np.array_equal(
        features, compute_walk_features(adjacency, SMALL_WALKS.model_copy(update={"seed": 1}))
    )
    assert not features[-1].any()
    assert not compute_walk_features(as_csr((5, 5)), SMALL_WALKS).any()


@requires_gensim
def test_model_learns_from_walk_features_but_rejects_unseen_nodes():
    dataset, features = prepare_data(make_planted_dataset(signal=0))
    columns = replace(features.columns, values=features.columns.values * 0)
    walks = compute_walk_features(dataset.graph.adjacency, SMALL_WALKS)
    params = Params(runs={"count": 1}, model={"name": "sgc", "walk_features": True})
    result = train_model(dataset, replace(features, columns=columns, walks=walks), params)
    assert np.mean(result.predictions.average_runs(0).argmax(1) == dataset.labels) > 0.9
    model = api.fit(api.Source(arrays=make_planted_dataset(60)), WALK_MODEL_SETTINGS)
    with pytest.raises(UserError, match="cannot score unseen nodes"):
        model.predict(api.Source(arrays=make_planted_dataset(90)))


@pytest.mark.slow
@requires_gensim
def test_walk_features_are_computed_once_for_baseline_and_model(project):
    flags = "-S", "baselines.random_walk.enabled=true", "-S", "model.walk_features=true"
    assert "featurize" in list_stages_run(project.run("dvc", "exp", "run", *flags, "evaluate"))
    assert read_project_json(project)["baselines"]["random_walk"]["accuracy"] > 0.8
    output = project.run("dvc", "exp", "run", "-S", "model.name=gprgnn")
    assert list_stages_run(output) == {"train", "ablate", "ensemble", "evaluate", "plot"}
    assert (project.path / "plots/figures/filter.png").exists()


def test_missing_gensim_is_reported_with_the_remedy(monkeypatch):
    monkeypatch.setitem(sys.modules, "gensim.models", None)
    with pytest.raises(UserError, match="pip install gensim"):
        compute_walk_features(make_planted_dataset(60).graph.adjacency, SMALL_WALKS)


def test_compare_runs_the_other_methods_without_gensim(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "gensim.models", None)
    settings = {"models": ["random_walk", "logreg"], "trials": 1}
    entries = compare_models(
        *prepare_data(make_planted_dataset(60)),
        Params(runs={"count": 1}, compare=settings),
        tmp_path,
    )
    assert [entry.name for entry in entries if entry.predictions] == ["logreg"]
    assert entries[-1].name == "random_walk"
    assert "need gensim" in entries[-1].note

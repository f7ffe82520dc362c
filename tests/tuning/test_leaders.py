import numpy as np
import pytest

from nodewise.config.schema import Params
from nodewise.data.dataset import PRIMARY_SPLIT, VAL
from nodewise.data.members import load_search_members, save_members
from nodewise.data.predictions import Predictions, Run
from nodewise.ensemble.building import build_ensemble
from nodewise.ensemble.refitting import make_refit_fold
from nodewise.estimators import unpack_predictors
from nodewise.estimators.network import NetworkEstimator
from nodewise.tuning import leaders
from nodewise.tuning.compare import LeaderboardEntry
from nodewise.tuning.leaders import make_leaders
from nodewise.tuning.tuner import Selection
from stages.runner import write_empty_outputs
from tests.tuning.helpers import PREPARED, prepare_overlapping_splits, run_compare


@pytest.fixture(autouse=True)
def run_in_process(monkeypatch):
    monkeypatch.setenv("NODEWISE_JOBS", "1")


def make_entry(dataset, name, accuracies, kept_epochs=(0,), setting=None):
    """An entry whose runs have about these `accuracies`, one for each test set."""
    params, selections = Params(model={"name": name}).with_values(setting or {}), {}
    for test_set, accuracy in enumerate(accuracies):
        is_wrong = np.random.default_rng(0).random(len(dataset)) > accuracy
        outputs = (0.1 + 0.7 * np.eye(3)[(dataset.labels + is_wrong) % 3]).astype(np.float32)
        runs = [Run(split, split) for split in dataset.list_splits(test_set)]
        predictions = Predictions(name, runs, [outputs] * len(runs))
        selections[test_set] = Selection({}, params, predictions, list(kept_epochs))
    return LeaderboardEntry(name, selections=selections)


def test_leader_has_only_the_test_sets_in_which_it_leads(monkeypatch):
    monkeypatch.setattr(leaders, "LEADER_COUNT", 1)
    dataset, features = prepare_overlapping_splits(3, val=0.4)
    entries = [
        make_entry(dataset, "majority", [0.9, 0.5, 0.9]),
        make_entry(dataset, "logreg", [0.5, 0.9, 0.5]),
        make_entry(dataset, "trees", [0.7, 0.7, 0.7]),
    ]
    members = make_leaders(dataset, features, entries)
    assert [(each.name, list(each.outputs), each.splits, bool(each.refit)) for each in members] == [
        ("logreg (tuned)", [1], [1, 4], False),
        ("majority (tuned)", [0, 2], [0, 2, 3, 5], True),
    ]


def test_saved_leaders_cover_all_folds_and_join_the_ensemble(tmp_path):
    dataset, features = PREPARED
    entries = run_compare(tmp_path, models=["logreg", "label_propagation"], run_count=1)
    path = tmp_path / "members.safetensors"
    save_members(path, make_leaders(dataset, features, entries))
    propagation, logreg = members = load_search_members(path)
    assert (propagation.uses_edges, propagation.refit.needs_training_graph) == (True, True)
    assert (logreg.uses_edges, logreg.refit.needs_training_graph) == (False, False)
    for member in members:
        assert member.splits == list(range(dataset.fold_count))
        (predictor,) = unpack_predictors(member.refit.predictors)
        outputs = predictor.predict(dataset.graph, features, make_refit_fold(dataset).train)
        np.testing.assert_array_equal(outputs, member.refit.outputs)
    result = build_ensemble(dataset, members).result
    assert np.array_equal(result.splits[PRIMARY_SPLIT] == VAL, (dataset.splits == VAL).any(0))


def test_network_is_refitted_on_every_label_for_the_median_kept_epoch(monkeypatch):
    fits, fit_runs = [], NetworkEstimator.fit_runs

    def record_fit(estimator, graph, features, task, folds, seeds):
        (predictor,) = fit_runs(estimator, graph, features, task, folds, seeds)
        fits.append((len(folds[0].train), len(folds[0].val), predictor.curve.kept_epoch))
        return [predictor]

    monkeypatch.setattr(NetworkEstimator, "fit_runs", record_fit)
    entry = make_entry(PREPARED.dataset, "gcn", [0.9], kept_epochs=[3, 90, 7])
    make_leaders(*PREPARED, [entry])
    assert fits == [(150, 0, 7)] * leaders.REFIT_RUN_COUNT


@pytest.mark.parametrize(
    ("name", "setting", "reason"),
    [
        ("random_walk", {}, "random-walk features"),
        ("my_module:Network", {}, "your own code"),
        ("sgc", {"train.lr": 1e38}, "not finite"),
    ],
)
def test_entry_that_cannot_be_saved_is_excluded_with_a_reason(capsys, name, setting, reason):
    entries = [
        make_entry(PREPARED.dataset, name, [0.9], [5], setting),
        make_entry(PREPARED.dataset, "majority", [0.5]),
    ]
    members = make_leaders(*PREPARED, entries)
    assert [member.name for member in members] == ["majority (tuned)"]
    (line,) = (line for line in capsys.readouterr().out.splitlines() if "cannot join" in line)
    assert line.startswith(name)
    assert reason in line


def test_output_of_the_stage_without_a_search_has_no_members(tmp_path):
    write_empty_outputs({tmp_path / "members.safetensors": ""})
    assert load_search_members(tmp_path / "members.safetensors") == []

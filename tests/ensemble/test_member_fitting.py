from dataclasses import replace

import numpy as np
import pytest

from nodewise.config.runs import Runs
from nodewise.config.schema import Params
from nodewise.data.dataset import PRIMARY_SPLIT, TEST, TRAIN, VAL
from nodewise.data.members import save_members
from nodewise.ensemble.candidates import MAX_SEED_COUNT, select_candidates
from nodewise.ensemble.member_fitting import SEED_STRIDE, fit_members
from nodewise.ensemble.refitting import scale_epoch_count
from nodewise.errors import UserError
from nodewise.estimators import make_estimator
from tests.ensemble.helpers import fit_all_members, make_params
from tests.helpers import make_planted_dataset, prepare_data


def test_outputs_come_from_the_own_fold_from_all_folds_and_from_every_label():
    data = dataset, features = prepare_data(make_planted_dataset(90)).with_engineered()
    params = make_params(["label_propagation"], model={"name": "label_propagation"})
    [member] = fit_all_members(data, params)
    predictor = make_estimator(params).restore_predictor(dataset.task, {})
    folds = [dataset.get_fold(split) for split in range(dataset.fold_count)]
    fold_outputs = [predictor.predict(dataset.graph, features, fold.train) for fold in folds]
    actual, test_nodes = member.outputs[PRIMARY_SPLIT], dataset.get_nodes(TEST, PRIMARY_SPLIT)
    for split, outputs in enumerate(fold_outputs):
        val_nodes = dataset.get_nodes(VAL, split)
        assert np.array_equal(actual[val_nodes], outputs[val_nodes])
    np.testing.assert_allclose(actual[test_nodes], np.mean(fold_outputs, 0)[test_nodes], atol=1e-6)
    all_labels = dataset.select_labels(dataset.is_labelled)
    assert np.array_equal(
        member.refit.outputs, predictor.predict(dataset.graph, features, all_labels)
    )


@pytest.mark.parametrize("required_names", [(), ("majority",)])
def test_useless_candidate_is_dropped_unless_it_is_required(required_names):
    """logreg is far worse than label_propagation, but the ensemble without edges needs it."""
    data = prepare_data(make_planted_dataset(3000, signal=2, homophily=1)).with_engineered()
    settings = make_params(["label_propagation", "logreg", "majority"]).ensemble
    members = fit_members(*data, select_candidates(*data, settings), required_names, Runs())
    assert [member.name for member in members] == ["label_propagation", "logreg", *required_names]


def test_member_is_averaged_over_seeds_if_the_source_has_its_own_validation_set():
    raw_dataset = make_planted_dataset(90)
    splits = np.repeat(np.array([[TRAIN, VAL, TEST]], np.int8), 30, axis=1)
    data = dataset, features = prepare_data(replace(raw_dataset, splits=splits)).with_engineered()
    params = make_params(["graph_kernel"], model={"name": "graph_kernel"})
    [member] = fit_all_members(data, params)
    fold = dataset.get_fold(PRIMARY_SPLIT)
    seeds = params.runs.seed + SEED_STRIDE * np.arange(MAX_SEED_COUNT)
    predictors = make_estimator(params).fit_runs(
        dataset.graph, features, dataset.task, [fold] * len(seeds), seeds
    )
    outputs = [each.predict(dataset.graph, features, fold.train)[30:] for each in predictors]
    assert not np.allclose(*outputs[:2], atol=1e-3)
    np.testing.assert_allclose(member.outputs[PRIMARY_SPLIT][30:], np.mean(outputs, 0), atol=1e-4)


@pytest.mark.parametrize(("name", "expected"), [("graph_boosting", 100), ("gcn", 56)])
def test_only_boosting_is_refitted_for_more_epochs(name, expected):
    dataset = prepare_data(make_planted_dataset(300)).dataset  # a fold trains on 56% of the labels
    params = Params().with_values({"model.name": name, "train.max_epochs": 56})
    assert scale_epoch_count(dataset, params).train.max_epochs == expected


def test_diverging_candidate_is_left_out_unless_it_is_required(capsys):
    data = prepare_data(make_planted_dataset(60)).with_engineered()
    candidates = select_candidates(*data, make_params(["majority", "gcn"]).ensemble)
    candidates["gcn"] = candidates["gcn"].with_values({"train.lr": 1e30})
    assert [member.name for member in fit_members(*data, candidates, (), Runs())] == ["majority"]
    assert "gcn cannot be fitted" in capsys.readouterr().out
    with pytest.raises(UserError, match="The member gcn failed"):
        fit_members(*data, candidates, ["gcn"], Runs())


@pytest.mark.parametrize(
    "names", [["graph_linear", "column_boosting"], pytest.param(["auto"], marks=pytest.mark.slow)]
)
def test_members_are_equal_in_one_process_and_in_a_pool(names, monkeypatch, tmp_path):
    for job_count in "12":
        monkeypatch.setenv("NODEWISE_JOBS", job_count)
        data = prepare_data(make_planted_dataset(90)).with_engineered()
        save_members(tmp_path / job_count, fit_all_members(data, make_params(names)))
    assert (tmp_path / "1").read_bytes() == (tmp_path / "2").read_bytes()

import logging
import warnings
from dataclasses import replace

import numpy as np
import optuna
import pytest

from nodewise.config.schema import Params
from nodewise.data.dataset import PRIMARY_SPLIT, TEST, TRAIN, UNUSED, VAL
from nodewise.errors import UserError
from nodewise.estimators.network import NetworkEstimator
from nodewise.pipeline.train import train_model
from nodewise.tuning import leaders
from nodewise.tuning.jobs import FittedRun, JobRunner
from nodewise.tuning.leaderboard import make_leaderboard
from nodewise.tuning.leaders import make_leaders
from tests.helpers import change_test_labels, make_planted_dataset, prepare_data
from tests.tuning.helpers import (
    FAST_MODELS,
    PREPARED,
    negate_metric,
    prepare_overlapping_splits,
    run_compare,
)


def make_comparable(entries):
    return [
        entry._replace(
            predictions=np.stack(entry.predictions.outputs).tobytes(),
            selections=[(each.setting, each.kept_epochs) for each in entry.selections.values()],
        )
        for entry in entries
    ]


def make_failing_function(error):
    def raise_error(*_):
        raise error

    return raise_error


def test_selection_is_independent_of_test_labels_and_worker_count(tmp_path, monkeypatch):
    monkeypatch.setenv("NODEWISE_JOBS", "1")
    entries = run_compare(tmp_path / "a", trial_count=2)
    monkeypatch.setenv("NODEWISE_JOBS", "3")
    relabelled = PREPARED._replace(dataset=change_test_labels(PREPARED.dataset))
    assert make_comparable(
        run_compare(tmp_path / "b", relabelled, trial_count=2)
    ) == make_comparable(entries)
    assert {entry.name for entry in entries} == {*FAST_MODELS, "ensemble"}
    rows = make_leaderboard(PREPARED.dataset, entries)
    assert list(rows[0])[:4] == ["model", "val_score", "test_score", "test_std"]
    val_scores = [row["val_score"] for row in rows]
    assert val_scores == sorted(val_scores, reverse=True)
    assert (rows[0]["against_best"], rows[-1]["against_best"]) == ("best", "worse")
    assert rows[0]["macro_f1"] == pytest.approx(np.mean([rows[0][f"f1_{c}"] for c in "012"]))


@pytest.mark.parametrize(
    ("test_set", "split_settings"),
    [(0, {"val": 0.4}), (1, {"kind": "per_class", "per_class": 10})],  # two folds, and no folds
)
def test_labels_of_a_test_set_affect_none_of_its_selections(
    tmp_path, monkeypatch, executed_jobs, test_set, split_settings
):
    monkeypatch.setattr(leaders, "LEADER_COUNT", 1)
    dataset, features = prepare_overlapping_splits(2, **split_settings)
    test_nodes, labels = dataset.get_nodes(TEST, test_set), dataset.labels.copy()
    assert np.any(dataset.splits[1 - test_set, test_nodes] == VAL)
    labels[test_nodes] = np.random.default_rng(0).permutation(labels[test_nodes])

    def describe_results(dataset):
        """By test set: the trials, settings, predictions, leaders and ranks for `adopt`."""
        executed_jobs.clear()
        entries = run_compare(tmp_path, (dataset, features), ["logreg", "label_propagation"], 6, 2)
        results = [{"settings": {}, "outputs": {}, "leaders": {}} for _ in range(2)]
        for index, result in enumerate(results):
            result["trials"] = [job for job in executed_jobs if job.runs[0].split % 2 == index]
        for entry in entries:
            for index, selection in entry.selections.items():
                results[index]["settings"][entry.name] = selection.setting
            for index, outputs in enumerate(entry.predictions.outputs):
                results[index]["outputs"][entry.name] = outputs.tobytes()
        for member in make_leaders(dataset, features, entries):
            for index, outputs in member.outputs.items():
                results[index]["leaders"][member.name] = outputs.tobytes()
        results[PRIMARY_SPLIT]["ranks"] = {entry.name: entry.primary_rank for entry in entries}
        return results

    expected, actual = describe_results(dataset), describe_results(replace(dataset, labels=labels))
    assert actual[test_set] == expected[test_set]
    assert actual[1 - test_set]["trials"] != expected[1 - test_set]["trials"]


def test_row_has_each_test_sets_own_setting_and_lists_the_primary_one(tmp_path, monkeypatch):
    monkeypatch.setenv("NODEWISE_JOBS", "1")
    dataset, features = prepare_overlapping_splits(3, val=0.4)
    (entry,) = run_compare(tmp_path, (dataset, features), ["logreg"], 5, 6)
    (row,) = make_leaderboard(dataset, [entry])
    settings = [selection.setting for selection in entry.selections.values()]
    assert row["setting_count"] == len(set(map(str, settings))) > 1
    assert row["settings"].split() == [f"{key}={value}" for key, value in settings[0].items()]
    for test_set, setting in enumerate(settings):
        params = Params(model={"name": "logreg"}, runs={"count": 6}).with_values(setting)
        expected = train_model(dataset, features, params).predictions.outputs[test_set::3]
        np.testing.assert_array_equal(entry.predictions.outputs[test_set::3], expected)


def test_primary_rank_ignores_the_other_test_sets(tmp_path, monkeypatch):
    dataset, features = prepare_overlapping_splits(3, kind="per_class")

    def predict_labels(runner, job):
        """logreg is right in the primary split alone, and majority in the others."""
        is_right = (job.params.model.name == "logreg") == (job.runs[0].split == PRIMARY_SPLIT)
        return [FittedRun(np.eye(3, dtype=np.float32)[(dataset.labels + 1 - is_right) % 3], 0)]

    monkeypatch.setenv("NODEWISE_JOBS", "1")
    monkeypatch.setattr(JobRunner, "__call__", predict_labels)
    entries = run_compare(tmp_path, (dataset, features), ["majority", "logreg"], 1)
    rows = make_leaderboard(dataset, entries)
    ranks = [(row["model"], row["primary_rank"]) for row in rows]
    assert ranks == [("ensemble", None), ("majority", 2), ("logreg", 1)]
    assert (rows[0]["note"], rows[0]["test_score"]) == ("weights: logreg 1.00", 1)


def test_ranking_follows_the_metric_direction_and_lists_failures_last(tmp_path, monkeypatch):
    monkeypatch.setenv("NODEWISE_JOBS", "1")
    monkeypatch.setattr(NetworkEstimator, "fit_runs", make_failing_function(MemoryError()))
    models, negated = ["gcn", "majority", "logreg", "label_propagation"], negate_metric(PREPARED)
    expected_rows, actual_rows = (
        make_leaderboard(prepared.dataset, run_compare(tmp_path, prepared, models))
        for prepared in (PREPARED, negated)
    )
    assert (actual_rows[-1]["model"], actual_rows[-1]["val_score"]) == ("gcn", None)
    assert (actual_rows[-2]["model"], actual_rows[-2]["against_best"]) == ("majority", "worse")
    for expected, actual in zip(expected_rows[:-1], actual_rows[:-1], strict=True):
        assert actual["val_score"] == -expected["val_score"]
        for key in ("model", "settings", "note", "against_best"):
            assert actual[key] == expected[key]


def test_test_set_with_an_undefined_validation_score_gets_the_first_setting(
    tmp_path, executed_jobs
):
    params = Params(split={"kind": "per_class", "repeats": 2})
    dataset, features = prepare_data(make_planted_dataset(class_count=2), params)
    splits = dataset.splits.copy()
    splits[1, (splits[1] == VAL) & (dataset.labels == 1)] = UNUSED
    dataset = replace(dataset, splits=splits, task=replace(dataset.task, metric_name="roc_auc"))
    entries = run_compare(tmp_path, (dataset, features), ["logreg", "label_propagation"], 3, 2)
    logreg_jobs = [job for job in executed_jobs if job.params.model.name == "logreg"]
    assert [job.runs[0].split for job in logreg_jobs] == [0, 0, 0, 1]
    assert logreg_jobs[-1].params == logreg_jobs[0].params
    assert next(entry for entry in entries if entry.name == "ensemble").val_score > 0.9


def test_finished_runs_are_cached_by_data_and_settings(tmp_path, executed_jobs):
    dataset, features = prepared = prepare_overlapping_splits(1, kind="per_class")
    expected = make_comparable(run_compare(tmp_path, prepared, ["sgc"], 2))
    job_count = len(executed_jobs)
    assert make_comparable(run_compare(tmp_path, prepared, ["sgc"], 2)) == expected
    assert len(executed_jobs) == job_count

    cached_files = sorted(path for path in tmp_path.rglob("*") if path.is_file())
    cached_files[0].write_bytes(cached_files[0].read_bytes()[:100])  # as after an interrupt
    cached_files[1].unlink()
    run_compare(tmp_path, prepared, ["sgc", "majority"], 2)
    names = [job.params.model.name for job in executed_jobs[job_count:]]
    assert names == ["sgc", "sgc", "majority"]

    columns = replace(features.columns, values=features.columns.values * 2)
    run_compare(tmp_path, (dataset, replace(features, columns=columns)), ["majority"])
    dataset = dataset.replace_graph(repeat_counts=dataset.graph.adjacency * 2)
    run_compare(tmp_path, (dataset, features), ["majority"])
    assert len(executed_jobs) == job_count + 5


def test_estimator_that_cannot_run_gets_a_row_with_the_reason(tmp_path, monkeypatch):
    no_vectors = np.empty((150, 0), np.float32)
    featureless = prepare_data(make_planted_dataset().replace_graph(vectors=no_vectors))
    entries = run_compare(tmp_path, featureless, ["mlp", "logreg", "sgc"], 1, 1)
    rows = make_leaderboard(featureless.dataset, entries)
    assert [row["model"] for row in rows] == ["sgc", "mlp", "logreg"]
    assert rows[1]["test_score"] is None
    assert "the source has none" in rows[1]["note"]
    run_compare(tmp_path, models=["majority"])  # a cached run needs no memory
    monkeypatch.setenv("NODEWISE_MEMORY", "0.1")
    assert "needs about" in run_compare(tmp_path, models=["majority", "gcn"])[-1].note
    with pytest.raises(UserError, match=r"Raise split\.val"):
        run_compare(tmp_path, prepare_data(make_planted_dataset(), Params(split={"val": 0})))


def test_programming_error_propagates_and_out_of_memory_gets_a_row(tmp_path, monkeypatch):
    monkeypatch.setenv("NODEWISE_JOBS", "1")
    for error in (TypeError("a bug"), RuntimeError("shapes differ")):
        monkeypatch.setattr(NetworkEstimator, "fit_runs", make_failing_function(error))
        with pytest.raises(type(error), match=str(error)):
            run_compare(tmp_path, models=["majority", "gcn"])
    error = RuntimeError("DefaultCPUAllocator: can't allocate memory")
    monkeypatch.setattr(NetworkEstimator, "fit_runs", make_failing_function(error))
    assert run_compare(tmp_path, models=["majority", "gcn"])[-1].note == "gcn ran out of memory."


def test_optuna_is_silent_and_its_settings_are_restored(tmp_path, caplog):
    verbosity, logger = optuna.logging.get_verbosity(), logging.getLogger("optuna")
    logger.addHandler(caplog.handler)
    try:
        with warnings.catch_warnings(
            action="error", category=optuna.exceptions.ExperimentalWarning
        ):
            run_compare(tmp_path, models=["label_propagation"])
    finally:
        logger.removeHandler(caplog.handler)
    assert caplog.records == []
    assert optuna.logging.get_verbosity() == verbosity == optuna.logging.INFO


def test_no_texas_node_is_scored_by_a_run_that_trained_on_it(
    load_public_source, tmp_path, monkeypatch
):
    """An estimator that only memorises its training labels must score at chance level."""
    dataset, features = prepare_data(load_public_source("texas"))
    labels = np.random.default_rng(0).integers(5, size=len(dataset)).astype(np.int32)

    def predict_memorized_labels(runner, job):
        outputs = np.full((len(dataset), 5), 0.2, np.float32)
        train_nodes = dataset.get_nodes(TRAIN, job.runs[0].split)
        outputs[train_nodes] = np.eye(5)[labels[train_nodes]]
        return [FittedRun(outputs, 0)]

    monkeypatch.setenv("NODEWISE_JOBS", "1")
    monkeypatch.setattr(JobRunner, "__call__", predict_memorized_labels)
    dataset = replace(dataset, labels=labels)
    entries = run_compare(tmp_path, (dataset, features), ["gcn", "sgc", "logreg"], 1, 20)
    for entry in entries:
        predictions = entry.predictions
        for run, outputs in zip(predictions.runs, predictions.outputs, strict=True):
            assert np.allclose(outputs[dataset.get_nodes(TEST, run.split)], 0.2)
        test_nodes = dataset.get_nodes(TEST, PRIMARY_SPLIT)
        assert np.allclose(predictions.average_runs(PRIMARY_SPLIT)[test_nodes], 0.2)
    rows = make_leaderboard(dataset, entries)
    assert all(max(row["val_score"], row["test_score"]) < 0.3 for row in rows)

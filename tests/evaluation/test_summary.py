import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import accuracy_score, f1_score, log_loss

from nodewise import paths
from nodewise.config.schema import Params
from nodewise.data.artifacts import write_json
from nodewise.data.dataset import PRIMARY_SPLIT, TEST, VAL
from nodewise.evaluation.formatting import format_results
from nodewise.evaluation.summary import ScoredMethods
from tests.evaluation.helpers import (
    draw_probabilities,
    evaluate_predictions,
    make_empty_history,
    make_hard_predictions,
    make_predictions,
    repeat_on_splits,
    write_results,
)
from tests.helpers import make_planted_dataset, prepare_dataset

DATASET = prepare_dataset(make_planted_dataset(900))


def make_method(name, signal, uses_edges, dataset=DATASET):
    generator = np.random.default_rng(list(name.encode()))
    outputs = draw_probabilities(dataset.labels, 3, signal, generator)
    return repeat_on_splits(dataset, name, outputs, uses_edges)


def test_ensemble_scores_are_means_over_test_sets_and_match_scikit_learn():
    dataset = prepare_dataset(make_planted_dataset(600), Params(split={"repeats": 2}))
    members = [make_method(name, 1, True, dataset) for name in ("gcn", "boosting")]
    evaluation = evaluate_predictions(dataset, members[:1], members)
    assert list(evaluation.summary) == ["ensemble", "model", "baselines", "calibration"]

    expected = []
    for test_set, outputs in enumerate(evaluation.ensemble.result.predictions.outputs):
        is_test, predicted = dataset.splits[test_set] == TEST, outputs.argmax(1)
        labels = dataset.labels[is_test]
        expected.append(
            [
                accuracy_score(labels, predicted[is_test]),
                f1_score(labels, predicted[is_test], average="macro"),
                log_loss(labels, outputs[is_test]),
                accuracy_score(dataset.labels[~is_test], predicted[~is_test]),
            ]
        )
    scores = evaluation.summary["ensemble"]
    actual = [scores[key] for key in ("accuracy", "macro_f1", "log_loss", "val_score")]
    assert actual == pytest.approx(np.mean(expected, 0), abs=1e-5)
    assert scores["weights"].keys() == {"gcn", "boosting"}
    assert sum(scores["weights"].values()) == pytest.approx(1)


@pytest.mark.parametrize("signal", [1, 3, 20])
def test_ensemble_accuracy_has_wilson_interval(signal):
    scores = evaluate_predictions(DATASET, [make_method("gcn", signal, True)]).summary["ensemble"]
    expected = stats.binomtest(round(scores["accuracy"] * 270), 270).proportion_ci(method="wilson")
    assert list(scores["interval"].values()) == pytest.approx(expected, abs=5e-4)


@pytest.mark.parametrize(
    ("members", "baselines", "verdict", "text"),
    [
        ([("gcn", 3, True)], [("trees", 1, False)], "helps", "the graph helps"),
        ([("gcn", 1, True)], [("trees", 3, False)], "hurts", "the graph hurts"),
        ([("gcn", 0, True), ("linear", 5, False)], [], "unclear", "reads edges earns a weight"),
        ([("mlp", 3, False)], [("trees", 3, False)], "unclear", "No member of the ensemble reads"),
        ([("gcn", 3, True)], [("walk", 1, True)], None, "Every member and baseline reads"),
    ],
)
def test_verdict_on_edges_compares_ensembles(
    tmp_path, monkeypatch, members, baselines, verdict, text
):
    monkeypatch.chdir(tmp_path)
    members, baselines = ([make_method(*each) for each in group] for group in (members, baselines))
    methods, history = [members[0], *baselines], make_empty_history(DATASET)
    results = write_results(DATASET, methods, history, Params(), members)
    assert results.summary["ensemble"]["graph_gain"]["verdict"] == verdict
    output = format_results()
    assert output.startswith("The ensemble's test accuracy is")
    assert text in " ".join(output.split())


def test_results_without_ensemble_are_shown_after_upgrade(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    methods = [make_method("gcn", 3, True), make_method("trees", 1, False)]
    results = write_results(DATASET, methods, make_empty_history(DATASET), Params())
    for path, content in ((paths.SUMMARY, results.summary), (paths.DETAILS, results.details)):
        write_json(path, {key: value for key, value in content.items() if key != "ensemble"})
    output = format_results()
    assert f"{results.summary['model']['accuracy']:.3f}" in output
    assert "The model gcn alone scores +" in output
    assert "ensemble" not in output


def test_class_tables_and_calibration_describe_ensemble(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model, member = make_method("gcn", 0, True), make_method("boosting", 20, True)
    results = write_results(DATASET, [model], make_empty_history(DATASET), Params(), [member])
    assert results.summary["model"]["accuracy"] < 0.5
    assert results.details["confusion"] == (90 * np.eye(3)).tolist()
    assert {row["accuracy"] for row in results.details["groups"]} == {1}
    assert (results.details["mistakes"], results.details["val_nodes"]) == ([], 630)
    assert results.summary["calibration"]["set_size"] == 1


@pytest.mark.parametrize(("signal", "verdict"), [(3, "helps"), (1, "unclear"), (0, "hurts")])
def test_graph_gain_uses_no_graph_baseline_with_best_validation_score(signal, verdict):
    dataset, generator = prepare_dataset(make_planted_dataset(900)), np.random.default_rng(3)
    perfect, noisy = np.eye(3)[dataset.labels], draw_probabilities(dataset.labels, 3, 1, generator)
    perfect_on_val, perfect_on_test = (
        np.where((dataset.splits[PRIMARY_SPLIT] == subset)[:, None], perfect, noisy)
        for subset in (VAL, TEST)
    )
    outputs = noisy if signal == 1 else draw_probabilities(dataset.labels, 3, signal, generator)
    methods = [
        make_predictions("gcn", outputs),
        make_predictions("logreg", perfect_on_test),
        make_predictions("trees", perfect_on_val),
        make_predictions("label_propagation", perfect),
    ]
    gain = ScoredMethods(dataset, methods).summarize()["graph_gain"]
    assert (gain["baseline"], gain["verdict"]) == ("trees", verdict)


def test_run_rows_distinguish_model_from_baseline_of_same_name():
    dataset = prepare_dataset(make_planted_dataset())
    method = make_hard_predictions("trees", dataset.labels)
    rows = ScoredMethods(dataset, [method, method]).list_run_rows()
    assert [row["method"] for row in rows] == ["trees (model)", "trees"]

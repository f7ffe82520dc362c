from dataclasses import replace

import numpy as np
import pytest

from nodewise.config.schema import Params
from nodewise.data.dataset import PRIMARY_SPLIT, TEST, VAL
from nodewise.data.matrices import to_simple_graph
from nodewise.evaluation.audit import audit_data
from nodewise.evaluation.classification.guessing import is_above_chance
from nodewise.evaluation.validation import OutOfFold
from nodewise.pipeline.train import train_model
from tests.evaluation.helpers import (
    draw_probabilities,
    evaluate_predictions,
    make_hard_predictions,
    repeat_on_splits,
    replace_task,
)
from tests.helpers import change_test_labels, make_planted_dataset, prepare_data, prepare_dataset

HETEROPHILY = {"kind": "heterophily", "message": "Run a search."}


def collect_messages(dataset, methods, members=None, data_findings=()):
    """By kind of finding. By default the model, `methods[0]`, is the only member."""
    findings = evaluate_predictions(dataset, methods, members, data_findings).findings
    return {finding["kind"]: finding["message"] for finding in findings}


def list_data_findings(dataset, features):
    return audit_data(dataset, to_simple_graph(dataset.graph.adjacency), None, features.columns)


def make_method(dataset, name, signal, seed=0):
    generator, class_count = np.random.default_rng(seed), dataset.task.output_width
    outputs = draw_probabilities(dataset.labels, class_count, signal, generator)
    return repeat_on_splits(dataset, name, outputs)


@pytest.mark.parametrize(
    ("metric_name", "shares"),
    [("accuracy", [0.4, 0.3, 0.3]), ("macro_f1", [0.8, 0.1, 0.1]), ("roc_auc", [0.8, 0.2])],
)
def test_no_method_is_recommended_for_shuffled_labels(metric_name, shares):
    labels = np.random.default_rng(0).choice(len(shares), 3000, p=shares)
    raw_dataset = replace(make_planted_dataset(3000, class_count=len(shares)), labels=labels)
    dataset, _ = data = prepare_data(replace_task(raw_dataset, metric_name=metric_name))
    methods = [make_method(dataset, f"m{seed}", 0, seed) for seed in range(5)]
    data_findings = list_data_findings(*data)
    assert [finding["kind"] for finding in data_findings] == ["heterophily"]
    messages = collect_messages(dataset, methods, methods, data_findings)
    assert messages.keys() == {"majority"}
    assert messages["majority"].startswith("No method beats the majority")
    assert "the 2,100 validation nodes" in messages["majority"]


@pytest.mark.parametrize(
    ("metric_name", "class_sizes"),
    [
        ("accuracy", [4, 4]),
        ("accuracy", [150, 150]),
        ("macro_f1", [42, 3, 3]),
        ("roc_auc", [60, 2]),
        ("roc_auc", [400, 100]),
    ],
)
def test_random_outputs_seldom_beat_guessing(metric_name, class_sizes):
    labels, generator = np.repeat(range(len(class_sizes)), class_sizes), np.random.default_rng(0)
    dataset = replace(make_planted_dataset(len(labels), len(class_sizes)), labels=labels)
    dataset = replace_task(dataset, metric_name=metric_name)
    val = dataset.select_labels(dataset.is_labelled)
    draws = (draw_probabilities(labels, len(class_sizes), 0, generator) for _ in range(400))
    rate = np.mean([is_above_chance(OutOfFold("", dataset, val, outputs)) for outputs in draws])
    assert rate <= 0.03


@pytest.mark.slow
def test_selecting_epochs_on_shuffled_labels_seldom_beats_guessing():
    params, outcomes = Params(runs={"count": 5}), []
    for seed in range(1000, 1040):
        raw_dataset = make_planted_dataset(150, seed=seed)
        labels = np.random.default_rng(seed).permutation(raw_dataset.labels)
        data = prepare_data(replace(raw_dataset, labels=labels))
        model = train_model(*data, params).predictions
        outcomes.append("majority" not in collect_messages(data.dataset, [model]))
    assert np.mean(outcomes) <= 0.05


def test_findings_read_no_primary_test_label_with_overlapping_test_sets():
    dataset = prepare_dataset(make_planted_dataset(300), Params(split={"repeats": 3}))
    methods = [make_method(dataset, "gcn", 1), make_method(dataset, "trees", 3)]
    messages = collect_messages(dataset, methods)
    assert messages.keys() == {"ensemble", "baseline"}
    assert messages == collect_messages(change_test_labels(dataset), methods)


def test_heterophily_finding_is_kept_for_label_dependent_edges():
    raw_dataset = make_planted_dataset(600, class_count=2, homophily=0)
    adjacency = raw_dataset.graph.adjacency
    targets, sources = adjacency.nonzero()
    adjacency.data *= raw_dataset.labels[targets] != raw_dataset.labels[sources]
    adjacency.eliminate_zeros()
    dataset, _ = data = prepare_data(raw_dataset)
    model = make_method(dataset, "gcn", 0)
    messages = collect_messages(dataset, [model], data_findings=list_data_findings(*data))
    assert messages.keys() == {"majority", "heterophily"}


def test_heterophily_needs_no_action_only_if_ensemble_has_other_members():
    dataset = prepare_dataset(make_planted_dataset(300))
    model, member = make_method(dataset, "gcn", 1), make_method(dataset, "boosting", 3, seed=1)
    alone = collect_messages(dataset, [model], [model], [HETEROPHILY])
    assert alone == {"heterophily": HETEROPHILY["message"]}
    combined = collect_messages(dataset, [model], [model, member], [HETEROPHILY])
    assert "needs no action" in combined["heterophily"]


@pytest.mark.parametrize(("node_count", "accuracy"), [(21, 1.0), (3000, 0.45)])
def test_large_or_significant_gain_over_guessing_is_no_finding(node_count, accuracy):
    dataset = prepare_dataset(make_planted_dataset(node_count))
    is_wrong = np.random.default_rng(0).random(node_count) >= accuracy
    model = repeat_on_splits(dataset, "m", np.eye(3)[(dataset.labels + is_wrong) % 3])
    assert collect_messages(dataset, [model]) == {}


def test_constant_model_is_a_note_unless_it_is_the_whole_ensemble():
    raw_dataset = replace(make_planted_dataset(), labels=(np.arange(150) % 3 == 0).astype(int))
    dataset = prepare_dataset(replace_task(raw_dataset, output_names=("n", "y")))
    constant = repeat_on_splits(dataset, "constant", np.tile([0.7, 0.3], (150, 1)))
    perfect = repeat_on_splits(dataset, "perfect", np.eye(2)[dataset.labels])
    methods = [constant, perfect]

    notes = collect_messages(dataset, methods, methods)
    assert notes.keys() == {"weak_model", "baseline"}
    assert "perfect beats constant" in notes["baseline"]
    assert not any(".csv" in message or "Do not rely" in message for message in notes.values())

    messages = collect_messages(dataset, methods, [constant])
    assert messages.keys() == {"majority", "ensemble", "weak_model", "baseline"}
    assert messages["majority"].startswith("The ensemble is no better")
    assert collect_messages(dataset, [perfect, constant]) == {}


def test_class_that_ensemble_never_predicts_is_named():
    dataset = prepare_dataset(make_planted_dataset(300))
    model = repeat_on_splits(dataset, "m", np.eye(3)[dataset.labels % 2])
    assert "never predicts '2'" in collect_messages(dataset, [model])["never_predicted"]


@pytest.mark.parametrize(("positive_class", "kinds"), [("", {"never_predicted"}), ("1", set())])
def test_class_that_only_a_threshold_predicts_is_not_reported(positive_class, kinds):
    raw_dataset = replace(make_planted_dataset(1000, 2), labels=(np.arange(1000) < 50).astype(int))
    dataset = prepare_dataset(raw_dataset)
    dataset = replace_task(dataset, metric_name="roc_auc", positive_class=positive_class)
    shares = np.where(np.arange(1000) < 200, 0.25, 0.001)
    model = repeat_on_splits(dataset, "m", np.c_[1 - shares, shares])
    assert collect_messages(dataset, [model]).keys() == kinds


def test_model_with_one_fold_is_compared_with_ensemble_on_that_fold():
    dataset = prepare_dataset(make_planted_dataset(900))
    is_held_out = np.isin(dataset.splits[PRIMARY_SPLIT], (VAL, TEST))
    model = make_hard_predictions("gcn", np.where(is_held_out, dataset.labels, 2))
    messages = collect_messages(dataset, [model], [make_method(dataset, "boosting", 1)])
    assert messages.keys() == {"ensemble"}
    assert "accuracy 1.000 against" in messages["ensemble"]

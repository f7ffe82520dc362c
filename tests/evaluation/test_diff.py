from dataclasses import replace

import numpy as np
import pytest

from nodewise.config.schema import Params
from nodewise.data.dataset import UNUSED
from nodewise.evaluation.diff.changes import find_changes
from nodewise.evaluation.diff.markdown import format_markdown
from nodewise.tasks.classification import UNLABELLED
from tests.evaluation.helpers import (
    draw_probabilities,
    make_predictions,
    make_revision,
    repeat_on_splits,
    replace_task,
)
from tests.helpers import change_test_labels, make_planted_dataset, prepare_dataset

CLASS_NAMES = ("a", "@all | [x](y)`", "c")
RAW_DATASET = replace_task(make_planted_dataset(900), output_names=CLASS_NAMES)
DATASET = prepare_dataset(RAW_DATASET)


def compare_with_perfect_model(dataset, predicted, run_count=2, raw_data_hashes=""):
    """The changes from a revision that predicts every label of DATASET."""
    before = make_predictions("gcn", *[np.eye(3)[DATASET.labels]] * 2)
    after = make_predictions("gcn", *[np.eye(3)[predicted]] * run_count)
    return find_changes(
        make_revision(DATASET, before),
        make_revision(dataset, after, raw_data_hashes=raw_data_hashes),
    )


def test_changed_classes_are_listed_with_escaped_names():
    predicted = np.where((DATASET.labels == 1) & (np.arange(900) % 2 == 0), 2, DATASET.labels)
    changes = compare_with_perfect_model(DATASET, predicted, run_count=3)
    assert changes.is_regression
    changed_count, node_count, classes = changes.prediction_changes
    assert (changed_count, node_count) == (150, 900)
    assert tuple(classes) == CLASS_NAMES[1:]
    assert "| `@all \\| [x](y)'` | 1.0000 |" in format_markdown(changes)


@pytest.mark.parametrize(
    ("dataset", "reason"),
    [
        (prepare_dataset(RAW_DATASET, Params(split={"seed": 1})), "split"),
        (change_test_labels(DATASET), "labels"),
        (DATASET.replace_graph(ids=["new", *DATASET.graph.ids[1:]]), "labelled nodes"),
    ],
)
def test_different_labels_or_splits_are_not_comparable(dataset, reason):
    changes = compare_with_perfect_model(dataset, np.zeros(900, int))
    assert f"not comparable: the {reason} differ" in format_markdown(changes)
    assert not changes.differences
    assert not changes.is_regression


def make_method(name, signal, dataset=DATASET):
    outputs = draw_probabilities(dataset.labels, 3, signal, np.random.default_rng(signal))
    return repeat_on_splits(dataset, name, outputs)


@pytest.mark.parametrize(
    ("model_signal", "member_signal", "ensemble_verdict", "model_verdict"),
    [
        (2, 2, "within noise", "within noise"),
        (1, 2, "within noise", "worse"),
        (2, 1, "worse", "within noise"),
        (1, 4, "better", "worse"),
        (4, 4, "better", "better"),
    ],
)
def test_regression_is_worse_ensemble_or_worse_model(
    model_signal, member_signal, ensemble_verdict, model_verdict
):
    before, after = (
        make_revision(DATASET, make_method("gcn", model), [make_method("boosting", member)])
        for model, member in ((2, 2), (model_signal, member_signal))
    )
    changes = find_changes(before, after)
    assert changes.is_regression == ("worse" in (ensemble_verdict, model_verdict))
    assert (changes.prediction_changes.changed_count == 0) == (member_signal == 2)
    markdown = format_markdown(changes)
    assert (
        f"ensemble's accuracy is {ensemble_verdict}, and the model's accuracy is {model_verdict}\n"
    ) in markdown
    for key in ("ensemble", "model"):
        old, new = (revision.scores[key]["accuracy"] for revision in (before, after))
        assert f"| accuracy | {old:.4f} | {new:.4f} |" in markdown


def test_revision_without_ensemble_or_folds_is_compared_by_its_predictions():
    old_dataset = replace(DATASET, splits=DATASET.splits[2:3], fold_count=1)
    before = make_revision(old_dataset, make_method("gcn", 1, old_dataset), members=[])
    after = make_revision(DATASET, make_method("gcn", 1), [make_method("boosting", 3)])
    markdown = format_markdown(find_changes(before, after))
    assert "ensemble's accuracy is better, and the model's accuracy is within noise" in markdown
    assert "has no ensemble" in markdown
    assert find_changes(after, before).is_regression
    assert "ensemble" not in format_markdown(find_changes(before, before))

    markdown = format_markdown(find_changes(replace(before, outputs=None), after))
    assert f"| accuracy | n/a | {after.scores['ensemble']['accuracy']:.4f} |" in markdown


@pytest.mark.parametrize(
    ("signals_before", "signals_after", "is_worse"),
    [([2] * 4, [2] * 4, True), ([0, 4] * 2, [4, 0] * 2, False), ([2] * 4, [4, 0] * 2, True)],
)
def test_seed_noise_of_steadier_model_widens_interval_of_ensemble(
    signals_before, signals_after, is_worse
):
    dataset = replace(DATASET, splits=DATASET.splits[:1], fold_count=1)
    before, after = (
        make_revision(
            dataset,
            make_predictions("gcn", *(make_method("", each).outputs[0] for each in signals)),
            [make_method("boosting", member_signal, dataset)],
        )
        for signals, member_signal in ((signals_before, 2), (signals_after, 1))
    )
    assert find_changes(before, after).differences["ensemble"].is_worse == is_worse
    assert find_changes(before, before).differences["ensemble"].high < 0.01


def test_runs_on_fewer_folds_are_comparable():
    model = make_method("gcn", 2)
    shorter = replace(model, runs=model.runs[:2], outputs=model.outputs[:2])
    changes = find_changes(make_revision(DATASET, model), make_revision(DATASET, shorter))
    assert changes.is_decidable
    assert not changes.is_regression


def test_ensembles_are_compared_on_their_shared_test_sets():
    dataset = prepare_dataset(RAW_DATASET, Params(split={"repeats": 2, "val": 0.05}))
    model = make_method("gcn", 1, dataset)
    member = replace(model, runs=model.runs[:1], outputs=model.outputs[:1])
    changes = find_changes(make_revision(dataset, model), make_revision(dataset, model, [member]))
    assert changes.differences["ensemble"].mean == 0


def test_added_unlabelled_nodes_keep_scores_comparable():
    dataset = replace(
        DATASET.replace_graph(ids=["new", *DATASET.graph.ids]),
        labels=np.r_[UNLABELLED, DATASET.labels],
        splits=np.insert(DATASET.splits, 0, UNUSED, axis=1),
    )
    changes = compare_with_perfect_model(dataset, dataset.labels, raw_data_hashes="other")
    assert [difference.mean for difference in changes.differences.values()] == [0, 0]
    assert changes.prediction_changes[:2] == (0, 900)
    assert "The data differ, but" in format_markdown(changes)
    assert "| `nodes` | `900` | `901` |" in format_markdown(changes)

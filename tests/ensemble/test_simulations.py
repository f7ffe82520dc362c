"""What the ensemble reports, against nodes whose labels it never had. `-s` prints the figures."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import sem

from nodewise import api
from nodewise.data.dataset import PRIMARY_SPLIT, TEST
from nodewise.ensemble.building import build_ensemble
from nodewise.evaluation.summary import ScoredEnsemble
from nodewise.tasks.classification import UNLABELLED, Classification
from tests.ensemble.helpers import fit_all_members, make_params
from tests.helpers import make_planted_dataset, prepare_data

pytestmark = pytest.mark.slow

REPEAT_COUNT, NODE_COUNT, BLANK_SHARE, COVERAGE = 30, 840, 0.5, 0.9
CLASS_BY_COMMUNITY = np.array([0, 0, 0, 0, 1, 1, 2])
MAX_STANDARD_ERRORS = 3


def simulate_repeat(seed, members):
    """The scores of one graph, and each class's coverage among its blanked nodes."""
    planted = make_planted_dataset(NODE_COUNT, len(CLASS_BY_COMMUNITY), homophily=0.45, seed=seed)
    true_labels = CLASS_BY_COMMUNITY[planted.labels]
    is_blank = np.random.default_rng([seed, 1]).random(NODE_COUNT) < BLANK_SHARE
    labels, blank_labels = np.where(is_blank, UNLABELLED, true_labels), true_labels[is_blank]
    params = make_params(members, runs={"count": 5}, train={"max_epochs": 60})
    raw_dataset = replace(planted, labels=labels, task=Classification(tuple("abc")))
    data = prepare_data(raw_dataset, params).with_engineered()
    # Members predict only scored nodes. As unlabelled test nodes, the blanked ones are among those.
    extended = replace(data.dataset, splits=np.where(is_blank, TEST, data.dataset.splits))
    fitted = fit_all_members(data._replace(dataset=extended), params)
    held_out_outputs = build_ensemble(extended, fitted).result.predictions.outputs[PRIMARY_SPLIT]

    result, (_, calibration), _ = build_ensemble(data.dataset, fitted)
    [row] = ScoredEnsemble(data.dataset, result).rows
    scores = {
        "test": row["accuracy"],
        "val": row["val_score"],
        "held-out": np.mean(held_out_outputs[is_blank].argmax(1) == blank_labels),
        "refit": np.mean(result.final_outputs[is_blank].argmax(1) == blank_labels),
    }
    classes = calibration.score_classes(blank_labels, result.final_outputs[is_blank], COVERAGE)
    return scores, [each["coverage"] for each in classes]


@pytest.mark.parametrize(
    "members", [["graph_linear", "column_boosting", "label_propagation"], ["model"]], ids=str
)
def test_test_score_is_unbiased_and_each_class_is_covered(members):
    repeats = [simulate_repeat(seed, members) for seed in range(REPEAT_COUNT)]
    scores = {key: np.array([each[key] for each, _ in repeats]) for key in repeats[0][0]}
    differences = {key: scores[key] - scores["held-out"] for key in ("test", "val", "refit")}
    coverages = np.array([each for _, each in repeats])
    print(f"accuracy of the held-out predictor: {scores['held-out'].mean():.4f}")
    for key, values in differences.items():
        print(f"{key} minus that: {values.mean():+.4f} ± {sem(values):.4f}")
    print(f"coverage by class: {coverages.mean(0).round(3)} ± {sem(coverages).round(3)}")

    margins = {key: MAX_STANDARD_ERRORS * sem(values) for key, values in differences.items()}
    assert 0.65 < scores["held-out"].mean() < 0.95  # a leak would have room to show
    assert abs(differences["test"].mean()) < margins["test"]
    assert differences["val"].mean() < margins["val"]
    assert differences["refit"].mean() > -margins["refit"]
    assert all(coverages.mean(0) > COVERAGE - MAX_STANDARD_ERRORS * sem(coverages))
    assert all(coverages.mean(0) < COVERAGE + 0.06)


def test_default_ensemble_is_at_chance_on_shuffled_labels_and_says_so():
    dataset = make_planted_dataset(900)
    shuffled = replace(dataset, labels=np.random.default_rng(0).permutation(dataset.labels))
    summary = api.fit(api.Source(arrays=shuffled), {"runs.count": 5}).evaluate()
    for key, node_count in (("accuracy", 270), ("val_score", 630)):
        standard_error = np.sqrt(1 / 3 * 2 / 3 / node_count)
        assert abs(summary["ensemble"][key] - 1 / 3) < MAX_STANDARD_ERRORS * standard_error
    assert any("chance can explain the ensemble" in message for message in summary["audit"])

from dataclasses import replace

import pytest

from nodewise.evaluation.classification.formatting import format_coverage
from tests.tasks.classification.helpers import fit_positive_class


def format_calibration(calibration, labels, outputs):
    rows = calibration.score_classes(labels, outputs, 0.9)
    classes = [{"class": str(index), **row} for index, row in enumerate(rows)]
    details = {"coverage": 0.9, "val_nodes": 2000, "classes": classes}
    return format_coverage({"calibration": calibration.score(labels, outputs, 0.9)}, details)


def test_text_gives_the_lowest_coverage_and_the_threshold():
    _, calibration, labels, outputs = fit_positive_class(2)
    text = format_calibration(calibration, labels, outputs)
    scores = calibration.score(labels, outputs, 0.9)
    assert f"is '1': {scores['lowest_coverage']:.1%} of {labels.sum()} test nodes" in text
    assert f"`predicted` is '1' if its probability is at least {calibration.threshold:.4f}" in text
    assert f"{scores['precision_at_100']:.3f} in the top 100." in text
    assert "not guaranteed" not in text


@pytest.mark.parametrize("positive_index", [1, None])
def test_text_names_a_class_without_validation_and_test_nodes(positive_index):
    task, _, labels, outputs = fit_positive_class(3)
    arguments = labels[labels != 1], outputs[labels != 1]
    calibration = replace(task.fit_calibration(*arguments), positive_index=positive_index)
    text = format_calibration(calibration, *arguments)
    assert "not guaranteed for classes with fewer than 9 validation nodes: '1'." in text
    assert ("No test node is '1'." in text) == (positive_index is not None)

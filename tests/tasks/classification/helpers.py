import numpy as np

from nodewise.tasks.classification import Classification
from tests.evaluation.helpers import draw_probabilities


def fit_positive_class(class_count):
    """A calibration whose positive class "1" is rare, with test labels and their outputs."""
    generator, shares = np.random.default_rng(0), np.ones(class_count)
    shares[1] = 0.05
    labels = generator.choice(class_count, 2500, p=shares / shares.sum())
    outputs = draw_probabilities(labels, class_count, 1.5, generator) * shares
    outputs = (outputs / outputs.sum(1, keepdims=True)).astype(np.float32)
    task = Classification(tuple(map(str, range(class_count))), positive_class="1")
    return task, task.fit_calibration(labels[:2000], outputs[:2000]), labels[2000:], outputs[2000:]

"""The parts of `evaluation.findings` that refer to numbers."""

from scipy import sparse

from nodewise.data.dataset import Dataset
from nodewise.data.task import Calibration
from nodewise.evaluation.advice import is_better_than_guessing
from nodewise.evaluation.heterophily import count_known_edges, get_known_labels
from nodewise.evaluation.intervals import ScoreStatistics
from nodewise.evaluation.regression.data_audit import compute_neighbor_correlation
from nodewise.evaluation.validation import OutOfFold

GUESS = "the mean label"
UNDEFINED_SCORE_ADVICE = "all have the same label", "Label more nodes."
MIN_CORRELATION_Z_SCORE = 3.3  # a two-sided significance level of 0.001


def compute_guessing_statistics(method: OutOfFold) -> ScoreStatistics:
    return method.predict_prior().compute_statistics()


def is_above_chance(method: OutOfFold) -> bool:
    return is_better_than_guessing(method, compute_guessing_statistics(method))


def describe_predictions(ensemble: OutOfFold, calibration: Calibration) -> dict[str, str | None]:
    """Regression has no finding of its own on the predictions."""
    return {}


def has_label_dependent_edges(dataset: Dataset, simple_graph: sparse.csr_array) -> bool:
    """Whether the known labels at an edge's two endpoints are significantly correlated."""
    correlation = compute_neighbor_correlation(simple_graph, get_known_labels(dataset)) or 0.0
    z_score = abs(correlation) * count_known_edges(dataset, simple_graph) ** 0.5
    return z_score > MIN_CORRELATION_Z_SCORE

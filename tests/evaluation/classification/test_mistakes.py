from collections import Counter

import networkx as nx
import pytest

from nodewise.config.schema import Params
from nodewise.evaluation.prediction_tables import make_predictions_table
from nodewise.pipeline.evaluate import compute_details
from nodewise.pipeline.train import train_model
from tests.evaluation.helpers import evaluate_predictions
from tests.helpers import make_planted_dataset, prepare_data


def test_mistakes_are_most_confident_errors_outside_test_set_with_neighbor_labels():
    raw_dataset = make_planted_dataset(300, homophily=0.3)
    data = prepare_data(raw_dataset)
    trained = train_model(*data, Params(runs={"count": 5}, train={"max_epochs": 5}))
    evaluation = evaluate_predictions(data.dataset, [trained.predictions])
    mistakes = compute_details(evaluation, trained.history, 0.9)["mistakes"]

    outputs, calibration = evaluation.ensemble.result.final_outputs, evaluation.ensemble.calibration
    table = make_predictions_table(data.dataset, outputs, calibration, 0.9).to_pandas()
    errors = table[(table.split != "test") & (table.label != table.predicted)]
    expected_confidences = errors.confidence.nlargest(12).tolist()
    assert [row["confidence"] for row in mistakes] == pytest.approx(expected_confidences, abs=1e-4)
    graph, node = nx.from_scipy_sparse_array(raw_dataset.graph.adjacency), int(mistakes[0]["id"])
    neighbors = table.iloc[[other for other in graph[node] if other != node]]
    assert dict(mistakes[0]["neighbours"]) == Counter(neighbors.label[neighbors.split != "test"])

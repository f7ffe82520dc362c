import numpy as np

from nodewise.data.dataset import PRIMARY_SPLIT, TEST
from nodewise.data.matrices import build_adjacency, to_simple_graph
from nodewise.evaluation.classification.groups import score_groups
from tests.evaluation.helpers import make_hard_predictions, make_predictions
from tests.helpers import make_planted_dataset, prepare_dataset


def test_accuracy_by_connection_and_local_homophily():
    adjacency = build_adjacency(np.arange(0, 147), np.arange(3, 150), 300)  # a path for each class
    dataset = prepare_dataset(make_planted_dataset(300).replace_graph(adjacency=adjacency))
    is_isolated = np.arange(300) >= 150
    model = make_hard_predictions("m", (dataset.labels + is_isolated) % 3)
    rows = score_groups(
        dataset, to_simple_graph(dataset.graph.adjacency), model, make_predictions("")
    )
    scores = {row["group"]: (row["test_nodes"], row["accuracy"]) for row in rows}
    connected_count = np.count_nonzero(dataset.get_nodes(TEST, PRIMARY_SPLIT) < 150)
    assert scores["isolated"] == (90 - connected_count, 0)
    assert scores["connected"] == scores["75 to 100%"] == (connected_count, 1)

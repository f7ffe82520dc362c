import numpy as np

from nodewise.config.schema import Params
from nodewise.data.labels import Fold
from nodewise.estimators import make_estimator
from tests.helpers import make_planted_dataset, prepare_data


def test_classes_with_three_labels_are_learned_from_the_other_classes():
    raw_dataset = make_planted_dataset(1000, 50, 24, 0.4, signal=0, feature_count=2)
    dataset, features = prepare_data(raw_dataset).with_engineered()
    labels = dataset.select_labels(np.arange(1000) < 150)
    fold = Fold(labels, labels.select(np.zeros(0, int)))
    estimator = make_estimator(Params(model={"name": "graph_mlp"}))
    [predictor] = estimator.fit_runs(dataset.graph, features, dataset.task, [fold], [0])
    predicted = predictor.predict(dataset.graph, features, labels).argmax(1)
    votes = dataset.graph.adjacency[:, :150] @ np.eye(50)[labels.values]
    accuracy, vote_accuracy = (
        np.mean((each == dataset.labels)[150:]) for each in (predicted, votes.argmax(1))
    )
    assert accuracy > vote_accuracy + 0.1

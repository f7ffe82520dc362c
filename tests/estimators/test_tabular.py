"""logreg and trees predict from stored arrays, which must reproduce scikit-learn."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression

from nodewise.config.schema import Params
from nodewise.data.dataset import PRIMARY_SPLIT
from nodewise.data.labels import Labels
from nodewise.errors import UserError
from nodewise.estimators import make_estimator
from nodewise.features.scaling import FeatureScaler
from tests.helpers import make_irregular_dataset, make_planted_dataset, prepare_data

SEED = 5
MODEL_SETTINGS = {"logreg": {"c": 0.5}, "trees": {"count": 10, "least_in_leaf": 2}}
RAW_DATASETS = {
    "binary": make_planted_dataset(class_count=2),
    "dense": make_planted_dataset(),
    "sparse": make_irregular_dataset(0, is_sparse=True)[0],
}


def fit_predictor(name, dataset, features, fold, scaling="raw"):
    params = Params(model={"name": name, "features": scaling, name: MODEL_SETTINGS[name]})
    return make_estimator(params).fit_runs(dataset.graph, features, dataset.task, [fold], [SEED])[0]


def predict_with_scikit_learn(name, matrix, labels):
    if name == "logreg":
        classifier = LogisticRegression(C=0.5, max_iter=1000)
    else:
        classifier = RandomForestClassifier(10, min_samples_leaf=2, random_state=SEED)
    return classifier.fit(matrix[labels.node_indices], labels.values).predict_proba(matrix)


@pytest.mark.parametrize("name", MODEL_SETTINGS)
@pytest.mark.parametrize("dataset_name", RAW_DATASETS)
@pytest.mark.parametrize("scaling", ["raw", "row_sum", "standard"])
def test_outputs_equal_predict_proba(name, dataset_name, scaling):
    dataset, features = prepare_data(RAW_DATASETS[dataset_name])
    fold, matrix = dataset.get_fold(PRIMARY_SPLIT), features.columns.values
    expected = predict_with_scikit_learn(
        name, FeatureScaler.fit(matrix, scaling)(matrix), fold.train
    )
    predictor = fit_predictor(name, dataset, features, fold, scaling)
    assert np.allclose(predictor.predict(dataset.graph, features, fold.train), expected, atol=1e-6)


@pytest.mark.parametrize("name", MODEL_SETTINGS)
@pytest.mark.parametrize("absent_class", range(3))
def test_class_without_training_nodes_has_probability_zero(name, absent_class):
    dataset, features = prepare_data(RAW_DATASETS["dense"])
    fold = dataset.get_fold(PRIMARY_SPLIT)
    is_kept = fold.train.values != absent_class
    labels = Labels(fold.train.node_indices[is_kept], fold.train.values[is_kept])
    predictor = fit_predictor(name, dataset, features, replace(fold, train=labels))
    probabilities = predict_with_scikit_learn(name, features.columns.values, labels)
    expected = np.insert(probabilities, absent_class, 0, axis=1)
    assert np.allclose(predictor.predict(dataset.graph, features, labels), expected, atol=1e-5)


@pytest.mark.parametrize(
    ("key", "value"),
    [("left_child", 0), ("right_child", 10**6), ("feature", 12), ("share_classes", 3)],
)
def test_trees_with_an_index_out_of_range_are_refused(key, value):
    dataset, features = prepare_data(RAW_DATASETS["dense"])
    fold = dataset.get_fold(PRIMARY_SPLIT)
    predictor = fit_predictor("trees", dataset, features, fold)
    state = predictor.get_state()
    state[key][0] = value
    corrupt_predictor = predictor.estimator.restore_predictor(dataset.task, state)
    with pytest.raises(UserError, match="index out of range"):
        corrupt_predictor.predict(dataset.graph, features, fold.train)

import numpy as np

from nodewise.pipeline import storage
from tests.helpers import make_irregular_dataset, prepare_data


def test_dataset_round_trips_and_loads_only_requested_matrices(tmp_path):
    dataset, features = prepare_data(make_irregular_dataset(0, is_sparse=True)[0])
    storage.save_dataset(tmp_path, dataset, features.columns)
    storage.save_matrix(tmp_path / "normalized", features.normalized_adjacency)
    loaded = storage.load_dataset(tmp_path)
    columns = storage.load_feature_matrix(tmp_path / storage.FEATURES_FILE)
    assert loaded.graph.ids == dataset.graph.ids
    assert loaded.task == dataset.task
    assert np.array_equal(loaded.splits, dataset.splits)
    assert columns.column_widths == features.columns.column_widths
    for actual, expected in (
        (loaded.graph.adjacency, dataset.graph.adjacency),
        (columns.values, features.columns.values),
        (storage.load_matrix(tmp_path / "normalized"), features.normalized_adjacency),
    ):
        assert (actual != expected).nnz == 0
    assert storage.load_dataset(tmp_path, with_adjacency=False).graph.adjacency.nnz == 0

import numpy as np

from nodewise.data.predictions import Predictions, Run


def test_runs_are_averaged_within_a_split_and_shared_arrays_are_stored_once(tmp_path):
    zeros, ones = np.zeros((999, 2), np.float32), np.ones((999, 2), np.float32)
    runs = [Run(1, 0), Run(2, 1), Run(3, 0), Run(4, 1)]
    Predictions("x", runs, [zeros, ones, ones, ones]).save(tmp_path / "file")
    assert (tmp_path / "file").stat().st_size < 3 * zeros.nbytes
    loaded = Predictions.load(tmp_path / "file")
    assert (loaded.average_runs(0)[0, 0], loaded.average_runs(1)[0, 0]) == (0.5, 1)

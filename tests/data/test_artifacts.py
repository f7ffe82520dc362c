import numpy as np
import pytest

from nodewise.data import artifacts
from nodewise.errors import UserError


def test_load_reports_missing_wrong_kind_newer_and_truncated_files(tmp_path, monkeypatch):
    path = tmp_path / "file"
    with pytest.raises(UserError, match=r"There is no .* dvc repro|`dvc repro`"):
        artifacts.load(path, "model")
    artifacts.save(path, "model", weights=np.zeros(100))
    with pytest.raises(UserError, match="not a nodewise history"):
        artifacts.load(path, "history")
    monkeypatch.setitem(artifacts.FORMAT_VERSION_BY_KIND, "model", 0)
    with pytest.raises(UserError, match="newer nodewise"):
        artifacts.load(path, "model")
    path.write_bytes(path.read_bytes()[:-50])
    with pytest.raises(UserError, match="truncated"):
        artifacts.load(path, "model")

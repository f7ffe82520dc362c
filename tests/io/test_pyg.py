"""Loading of PyG's datasets, and the restriction of their pickles."""

import hashlib
import pickle

import pytest

from benchmarks.project import ROOT
from nodewise.errors import UserError
from nodewise.io import load_source
from nodewise.io.spec import read_spec
from tests.io.helpers import write_source


class DirectoryCreator:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return type(self.path).mkdir, (self.path,)


def test_any_pyg_dataset_can_be_loaded_by_name(mirror):
    dataset = load_source(ROOT / "benchmarks/sources/amazon-photo")
    assert (len(dataset), dataset.graph.adjacency.nnz // 2, len(dataset.splits)) == (
        7650,
        119081,
        0,
    )


def test_unpinned_pickle_is_not_loaded(tmp_path, monkeypatch):
    raw = tmp_path / "pyg/Planetoid/Cora/raw"
    raw.mkdir(parents=True)
    for part in ("x", "tx", "allx", "y", "ty", "ally", "graph", "test.index"):
        (raw / f"ind.cora.{part}").write_bytes(pickle.dumps(DirectoryCreator(tmp_path / "ran")))
    monkeypatch.setenv("NODEWISE_MIRROR", str(tmp_path))
    with pytest.raises(UserError, match=r"pickles.*sha256"):
        load_source(
            write_source(tmp_path, "kind: pyg\ndataset: Planetoid\narguments: {name: Cora}")
        )
    assert not (tmp_path / "ran").exists()


def test_pinned_pickle_cannot_run_code(tmp_path, monkeypatch):
    class FileCreator:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    content = pickle.dumps(FileCreator())
    files = [file.model_dump() for file in read_spec(ROOT / "data/sources/cora").files]
    for file in files:
        (tmp_path / file["path"]).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / file["path"]).write_bytes(content)
        file["sha256"] = hashlib.sha256(content).hexdigest()
    spec = {"kind": "pyg", "dataset": "Planetoid", "arguments": {"name": "Cora"}, "files": files}
    (tmp_path / "source.yaml").write_text(str(spec))
    monkeypatch.setenv("NODEWISE_MIRROR", str(tmp_path))
    with pytest.raises(UserError, match="not plain data"):
        load_source(tmp_path)
    assert not (tmp_path / "ran").exists()

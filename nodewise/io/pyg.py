"""Loads any of PyG's node-classification datasets. PyG parses the files that `fetch` provides."""

import inspect
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from nodewise.data.dataset import Dataset
from nodewise.data.task import TaskName
from nodewise.errors import UserError, suggest_name
from nodewise.io import fetch
from nodewise.io.arrays import build_numbered_dataset
from nodewise.io.pyg_downloads import redirect_downloads
from nodewise.io.spec import PygSource
from nodewise.tasks.classification import MAX_CLASS_COUNT, UNLABELLED
from nodewise.tasks.regression import Regression

# The globals that data pickles such as Planetoid's refer to, by their Python 2 and 3 names.
ALLOWED_PICKLE_GLOBALS = {
    (module, name)
    for modules, names in (
        ("numpy", "dtype ndarray"),
        ("numpy.core.multiarray numpy._core.multiarray", "_reconstruct scalar"),
        ("scipy.sparse.csr scipy.sparse._csr", "csr_matrix"),
        ("collections", "defaultdict OrderedDict"),
        ("__builtin__ builtins", "list object"),
        ("copy_reg copyreg", "_reconstructor"),
    )
    for module in modules.split()
    for name in names.split()
}


def load_dataset(spec: PygSource) -> Dataset:
    # This precedes PyG's slow import, so that a connection error is reported immediately.
    pinned_paths = {file.path: fetch.fetch_file(file) for file in spec.files}
    loader = _find_loader(spec)
    booleans = {"true": True, "false": False}
    arguments = {key: booleans.get(value.lower(), value) for key, value in spec.arguments.items()}

    with tempfile.TemporaryDirectory() as temporary_directory, redirect_downloads():

        class VerifiedLoader(loader):  # type: ignore[valid-type, misc]
            log = property(lambda _: False, lambda *_: None)  # PyG prints "Processing..."

            def download(self) -> None:
                if not pinned_paths and not fetch.get_mirror():
                    super().download()
                    return
                for raw_path in self.raw_paths:
                    # The temporary directory has the layout of a mirror.
                    mirror_path = Path(raw_path).relative_to(temporary_directory).as_posix()
                    _copy_raw_file(mirror_path, Path(raw_path), pinned_paths)

        root = Path(temporary_directory, "pyg", spec.dataset)
        try:
            with _restrict_pickle_globals(ALLOWED_PICKLE_GLOBALS if pinned_paths else set()):
                dataset = VerifiedLoader(str(root), **arguments)
        except (UserError, MemoryError, ImportError):
            raise
        except Exception as error:  # each parser and archive module has exceptions of its own
            raise UserError(
                f"source.yaml: PyG could not load {spec.dataset} with the arguments "
                f"{spec.arguments} ({error!r}). Check them against PyG's documentation. If they "
                "are valid, a file may be truncated or an error page: run the command again."
            ) from None
        if len(dataset) != 1:
            raise UserError(f"source.yaml: {spec.dataset} contains {len(dataset)} graphs, not one.")
        return convert_pyg_data(dataset[0])


def convert_pyg_data(data: Any, task: TaskName = "classification") -> Dataset:
    """Validate a PyG `Data` object, and convert it to a `Dataset`.

    With `task` "auto", a `y` that has fractions is a numeric label.
    """

    def get_array(name: str) -> Any:
        tensor = getattr(data, name, None)
        if tensor is None or not hasattr(tensor, "layout"):
            return None
        if "sparse" in str(tensor.layout):
            entries = tensor.to_sparse_coo().coalesce().cpu()
            return sparse.coo_array((entries.values(), tuple(entries.indices())), tensor.shape)
        return tensor.detach().cpu().numpy()

    labels, edges, x, weights = map(get_array, ("y", "edge_index", "x", "edge_weight"))
    values = _read_numeric_labels(labels, data.num_nodes, task)
    if labels is None or values is not None:
        labels = np.full(data.num_nodes, UNLABELLED)
    if edges is None or labels.size != data.num_nodes or np.any(labels % 1 > 0):
        raise UserError("The graph must have one edge_index, and one class in y for each node.")
    if labels.max(initial=0, where=labels >= 0) >= MAX_CLASS_COUNT:
        raise UserError(f"y must number the classes from 0 to at most {MAX_CLASS_COUNT - 1}.")
    if edges.size and not 0 <= edges.min() <= edges.max() < data.num_nodes:
        raise UserError(f"edge_index must contain node indices from 0 to {data.num_nodes - 1}.")
    if x is not None and (x.ndim != 2 or not np.isfinite(x.sum())):
        raise UserError("x must be a matrix of finite numbers. Impute its NaNs.")
    if weights is not None and not np.all(np.isfinite(weights) & (weights >= 0)):
        raise UserError("edge_weight must contain finite, non-negative numbers.")
    masks = [get_array(f"{subset}_mask") for subset in ("train", "val", "test")]
    masks = [None if mask is None else np.atleast_2d(mask.T) for mask in masks]
    dataset = build_numbered_dataset(x, labels.ravel(), edges, masks, weights)
    return dataset if values is None else replace(dataset, task=Regression(("y",)), labels=values)


def _read_numeric_labels(
    y: np.ndarray | None, node_count: int, task: TaskName
) -> np.ndarray | None:
    """None if `y` is absent or has classes."""
    if y is None or task == "classification":
        return None
    if task == "auto" and not np.any(y[np.isfinite(y)] % 1):
        return None
    if y.size != node_count or np.isinf(y).any():
        raise UserError("y must have one finite number for each node, or NaN if it is unlabelled.")
    return y.ravel().astype(float) + 0.0


def _find_loader(spec: PygSource) -> Any:
    from torch_geometric import datasets

    loaders = {
        name: loader
        for name, loader in inspect.getmembers(datasets, inspect.isclass)
        if hasattr(loader, "download") and "root" in inspect.signature(loader).parameters
    }
    if spec.dataset not in loaders:
        suggestion = suggest_name(spec.dataset, loaders)
        raise UserError(f"source.yaml: PyG has no data set {spec.dataset}. {suggestion}")
    return loaders[spec.dataset]


def _copy_raw_file(path: str, target: Path, pinned_paths: dict[str, Path]) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if not pinned_paths:
        fetch.download_file(f"{fetch.get_mirror()}/{path}", target)
    elif path in pinned_paths:
        shutil.copyfile(pinned_paths[path], target)
    else:
        raise UserError(f"source.yaml: PyG also needs {path}. Add it to `files`.")


@contextmanager
def _restrict_pickle_globals(allowed: set[tuple[str, str]]) -> Iterator[None]:
    """Raise if a pickle loads a global that is not in `allowed`.

    A pickle can run code only through find_class, so the audit hook covers every unpickler.
    """
    is_active = True

    def check_global(event: str, names: Any) -> None:
        if is_active and event == "pickle.find_class" and tuple(names) not in allowed:
            remedy = "List each under `files` with its path, url and sha256."
            if allowed:  # a checksum is only as trustworthy as the source.yaml that contains it
                remedy = f"One names {'.'.join(names)}, which is not plain data, and was not run."
            raise UserError(
                f"source.yaml: this data set's files are pickles, which can run code. {remedy}"
            )

    sys.addaudithook(check_global)
    try:
        yield
    finally:
        is_active = False  # a hook cannot be removed

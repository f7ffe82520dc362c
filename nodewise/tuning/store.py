"""An on-disk cache of finished runs, keyed by data, settings and code."""

import os
import shutil
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from xxhash import xxh3_128

from nodewise import paths
from nodewise.config.models import ESTIMATOR_CLASSES
from nodewise.data import artifacts
from nodewise.data.matrices import pack_matrix
from nodewise.errors import UserError
from nodewise.estimators.base import Estimator
from nodewise.estimators.fitting import FitInputs

LIBRARY_DIRECTORY = Path(__file__).parent.parent
MAX_VERSION_COUNT = 4  # of an estimator's data and code; the least recently used are evicted
SHARED_CODE = ("data", "tasks", "features", "nn", "estimators", "tuning/jobs.py")


def get_store_directory() -> Path:
    """Under DVC_ROOT, so that an experiment in a temporary copy shares the project's store."""
    return Path(os.environ.get("DVC_ROOT", "."), paths.RUN_STORE)


class RunStore:
    """Artifacts by estimator name and key. A key is any value with a deterministic `repr`."""

    def __init__(self, directory: Path, inputs: FitInputs, estimators: Sequence[Estimator]) -> None:
        data_digest = _compute_digest(_iterate_data(inputs))
        self.directories = {
            estimator.name: directory
            / _compute_digest([estimator.name])
            / _compute_digest([data_digest, *_iterate_code(estimator)])
            for estimator in estimators
        }
        for version_directory in self.directories.values():
            version_directory.mkdir(parents=True, exist_ok=True)
            version_directory.touch()
            newest_first = sorted(
                version_directory.parent.iterdir(), key=lambda other: -other.stat().st_mtime_ns
            )
            for evicted in newest_first[MAX_VERSION_COUNT:]:
                shutil.rmtree(evicted, ignore_errors=True)

    def _get_path(self, estimator_name: str, key: Any) -> Path:
        return self.directories[estimator_name] / _compute_digest([repr(key)])

    def load_entry(self, estimator_name: str, key: Any) -> dict[str, Any] | None:
        with suppress(UserError):  # missing, or truncated by an interrupt
            return artifacts.load(self._get_path(estimator_name, key), "run")
        return None

    def save_entry(self, estimator_name: str, key: Any, content: dict[str, Any]) -> None:
        artifacts.save(self._get_path(estimator_name, key), "run", **content)


def _iterate_data(value: Any) -> Iterable[Any]:
    """Every array and scalar in `value`, so that no new field of the inputs can be missed."""
    if is_dataclass(value):
        for field in fields(value):
            yield from _iterate_data(getattr(value, field.name))
    elif isinstance(value, np.ndarray) or sparse.issparse(value):
        yield value.shape
        yield from pack_matrix(value).values()
    elif isinstance(value, dict):
        yield from _iterate_data(list(value.items()))
    elif isinstance(value, list | tuple) and not all(isinstance(item, str) for item in value):
        for item in value:
            yield from _iterate_data(item)
    else:
        yield value


def _iterate_code(estimator: Estimator) -> Iterable[Any]:
    """Excludes the files of unrelated estimators, so that an edit invalidates only its own runs."""
    classes = (*type(estimator).__mro__, *getattr(estimator, "network_class", object).__mro__)
    related_modules = {base.__module__.rpartition(".")[2] for base in classes}
    unrelated_files = {
        LIBRARY_DIRECTORY / "estimators" / f"{name}.py"
        for name in ESTIMATOR_CLASSES.keys() - related_modules
    }
    roots = [LIBRARY_DIRECTORY / part for part in SHARED_CODE]
    roots += [paths.REQUIREMENTS, *[paths.CUSTOM_MODELS] * (":" in estimator.name)]
    yield estimator.name, sys.version
    for root in roots:
        for file in sorted([root, *root.rglob("*")]):
            if file.is_file() and "__pycache__" not in file.parts and file not in unrelated_files:
                yield file.read_bytes()


def _compute_digest(parts: Iterable[Any]) -> str:
    digest = xxh3_128()
    for part in parts:
        if isinstance(part, np.ndarray):
            part = np.ascontiguousarray(part).reshape(-1).view(np.uint8)
        elif not isinstance(part, bytes):
            part = repr(part).encode()
        digest.update(len(part).to_bytes(8))
        digest.update(part)
    return digest.hexdigest()

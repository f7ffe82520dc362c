"""What DVC has recorded, read through its library. No function acquires DVC's lock."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from dvc.dependency import Dependency
from dvc.exceptions import DvcException
from dvc.repo import Repo
from dvc.stage import Stage

from nodewise import paths
from nodewise.config.reading import read_yaml
from nodewise.errors import UserError


@contextmanager
def open_repository(root: Path = Path(), **config: Any) -> Iterator[Repo]:
    """The DVC repository at `root`, without git. `config` overrides sections of its config."""
    config["core"] = {"no_scm": True, **config.get("core", {})}
    try:
        with Repo(str(root.resolve()), uninitialized=True, config=config) as repository:
            yield repository
    except DvcException as error:
        raise UserError(f"DVC failed: {error}") from None


def compute_hash(repository: Repo, path: Path) -> str:
    """The hash of a file or directory, as dvc.lock and .dvc files record it."""
    return Dependency(Stage(repository), path.as_posix(), hash_name="md5").get_hash().value


def read_locked_stages() -> dict[str, Any]:
    return read_yaml(paths.LOCK).get("stages", {}) if paths.LOCK.is_file() else {}


def get_recorded_hashes(stage: dict[str, Any], section: str) -> dict[Path, str]:
    """The hashes by path in the `deps` or `outs` of a locked stage or a .dvc file."""
    return {Path(entry["path"]): entry.get("md5", "") for entry in stage.get(section, [])}

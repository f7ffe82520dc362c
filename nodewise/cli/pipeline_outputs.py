"""The paths that DVC deletes, without asking, before it runs a stage."""

from collections.abc import Sequence
from pathlib import Path

from nodewise import paths
from nodewise.cli import dvc_state
from nodewise.cli.git_commands import run_git
from nodewise.config.reading import read_yaml
from nodewise.errors import format_list
from nodewise.runtime.stage_outputs import list_outputs


def is_within(path: Path, others: Sequence[Path]) -> bool:
    """Whether `path` is one of `others` under any name, or is inside one."""
    return any(
        path.resolve().is_relative_to(other.resolve())
        or (path.exists() and other.exists() and path.samefile(other))
        for other in others
    )


def is_output(path: Path) -> bool:
    return is_within(path, list_outputs(read_yaml(paths.PIPELINE)))


def find_unsaved_outputs(protected_paths: Sequence[Path] = ()) -> list[Path]:
    """Files at output paths whose content neither DVC nor git has recorded.

    For `protected_paths`, only DVC's record counts.
    """
    locked_hashes = {
        md5
        for stage in dvc_state.read_locked_stages().values()
        for md5 in dvc_state.get_recorded_hashes(stage, "outs").values()
    }
    committed_paths = set(run_git("ls-files", "-z").split("\0"))
    committed_paths -= set(run_git("diff", "--name-only", "--relative", "-z", "HEAD").split("\0"))
    with dvc_state.open_repository() as repository:
        hashes = {
            path: dvc_state.compute_hash(repository, path)
            for path in list_outputs(read_yaml(paths.PIPELINE))
            if path.exists()
            and (path.as_posix() not in committed_paths or is_within(path, protected_paths))
        }
        return [
            path
            for path, md5 in hashes.items()
            if md5 not in locked_hashes and not repository.cache.local.exists(md5)
        ]


def is_locked_output(path: Path) -> bool:
    """Whether the file at `path` has the content that dvc.lock records for a stage's output."""
    with dvc_state.open_repository() as repository:
        md5 = dvc_state.compute_hash(repository, path)
    stages = dvc_state.read_locked_stages().values()
    return any(dvc_state.get_recorded_hashes(stage, "outs").get(path) == md5 for stage in stages)


def format_unsaved_outputs(unsaved_outputs: list[Path]) -> str:
    return (
        f"The pipeline will overwrite {format_list(unsaved_outputs, 50)}, whose content no "
        "finished stage wrote. First move your own files, and delete those of a failed stage."
    )

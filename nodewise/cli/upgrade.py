"""`nodewise init --upgrade`."""

from contextlib import suppress
from pathlib import Path

import yaml

from nodewise import paths
from nodewise.cli.atomic import write_files
from nodewise.cli.dvc_state import open_repository
from nodewise.cli.git_commands import list_uncommitted_files, run_git
from nodewise.cli.params_editing import set_params
from nodewise.cli.pipeline_outputs import (
    find_unsaved_outputs,
    format_unsaved_outputs,
    is_locked_output,
)
from nodewise.cli.template import CODE_ROOTS, MANIFEST, plan_additions
from nodewise.config.reading import PARAMS_FILE, read_yaml
from nodewise.errors import UserError, format_list
from nodewise.migrations import OBSOLETE_OUTPUTS, plan_params_migration
from nodewise.runtime.stage_outputs import list_outputs

# The manifest of the first release, whose projects do not contain one.
FIRST_RELEASE_MANIFEST = Path(__file__).with_name("first_release_manifest.txt")


def upgrade_project(files: dict[Path, bytes]) -> str:
    """Replace the working directory's code with `files`. A rerun finishes a killed upgrade."""
    if not run_git("rev-parse", "--git-dir"):
        raise UserError("This project is not in git, where you could review and undo an upgrade.")
    code_paths = [path for path in files if path.parts[0] in CODE_ROOTS]
    differing_paths = [
        path for path in code_paths if path.exists() and path.read_bytes() != files[path]
    ]
    removed_paths = _read_manifest() - files.keys()
    obsolete_paths = _filter_tracked_files(removed_paths)
    if uncommitted_paths := list_uncommitted_files([*differing_paths, *obsolete_paths]):
        raise UserError(
            f"An upgrade would replace your changes to {format_list(uncommitted_paths)}. "
            "Commit them."
        )
    params_changes = plan_params_migration(read_yaml(PARAMS_FILE))

    _invalidate_directory_links(list_outputs(yaml.safe_load(files[paths.PIPELINE])))
    contents = plan_additions(files) | {path: files[path] for path in differing_paths}
    manifest = {MANIFEST: contents.pop(MANIFEST)} if MANIFEST in contents else {}
    write_files(contents)
    for path in obsolete_paths:
        path.unlink(missing_ok=True)
    _remove_module_remnants(removed_paths)
    deleted_outputs, kept_outputs = _remove_obsolete_outputs()
    write_files(manifest)  # last, since a rerun needs the old one to find the obsolete files
    set_params(params_changes)

    if not run_git("status", "--porcelain", "--", *map(str, (*files, *obsolete_paths))):
        return "The project's code is up to date."
    unsaved_outputs = find_unsaved_outputs()
    return (
        f"Replaced: {format_list(differing_paths, 200) or 'nothing'}\n"
        f"Deleted: {format_list([*deleted_outputs, *obsolete_paths], 200) or 'nothing'}\n"
        + "".join(
            f"Kept {path}, which {paths.LOCK} does not record. No stage writes it any more.\n"
            for path in kept_outputs
        )
        + (f"{format_unsaved_outputs(unsaved_outputs)}\n" if unsaved_outputs else "")
        + "Review this with `git status` and `git diff`, and restore any edits of your own. Then "
        "run `pip install -r requirements.txt` and `dvc repro`."
    )


def _read_manifest() -> set[Path]:
    """The code files that an earlier version wrote, which never include the user's."""
    manifest = MANIFEST if MANIFEST.is_file() else FIRST_RELEASE_MANIFEST
    return set(map(Path, manifest.read_text("utf-8").splitlines()))


def _filter_tracked_files(candidates: set[Path]) -> list[Path]:
    tracked_paths = map(Path, run_git("ls-files", "-z", "--", *CODE_ROOTS).split("\0")[:-1])
    return [path for path in tracked_paths if path in candidates and path.exists()]


def _remove_obsolete_outputs() -> tuple[list[Path], list[Path]]:
    """Delete those that are as a stage wrote them. Returns the deleted paths and the kept ones."""
    existing_paths = [path for path in OBSOLETE_OUTPUTS if path.is_file()]
    deleted_paths = list(filter(is_locked_output, existing_paths))
    for path in deleted_paths:
        path.unlink()
    return deleted_paths, [path for path in existing_paths if path not in deleted_paths]


def _remove_module_remnants(removed_paths: set[Path]) -> None:
    """Delete the bytecode of `removed_paths`, and the directories that this leaves empty.

    Python would import such a directory as a namespace package.
    """
    directories = set()
    for path in removed_paths:
        if path.parts and path.parts[0] in CODE_ROOTS:
            cache_directory = path.parent / "__pycache__"
            for bytecode_file in cache_directory.glob(f"{path.stem}.*.pyc"):
                bytecode_file.unlink()
            directories |= {cache_directory, *path.parents[:-1]}
    for directory in sorted(directories, reverse=True):  # children before their parents
        with suppress(OSError):  # not empty, or removed already
            directory.rmdir()


def _invalidate_directory_links(outputs: list[Path]) -> None:
    """`dvc checkout` removes a former output whole, unless it differs from DVC's link record."""
    with open_repository() as repository:
        for directory in {output.parent for output in outputs}:
            repository.state.set_link(str(directory.resolve()), inode=0, mtime="")

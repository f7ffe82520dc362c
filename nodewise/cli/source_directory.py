"""Build a source directory under a temporary name, and then rename it to its final path."""

import re
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from nodewise import paths
from nodewise.cli.atomic import STAGING_PREFIX
from nodewise.cli.dvc_state import compute_hash, get_recorded_hashes, open_repository
from nodewise.cli.git_commands import is_ignored, run_git
from nodewise.config.reading import read_yaml
from nodewise.errors import UserError
from nodewise.io.spec import SPEC_FILE

# Files that are added to the directory later are git-ignored too.
IGNORE_RULES = f"*\n!.gitignore\n!{SPEC_FILE}\n!*.dvc\n"
BACKUP_DIRECTORY = "backup"


@contextmanager
def lock_sources(sources_directory: Path) -> Iterator[None]:
    """Serialise `add` commands, and restore a source whose replacement was killed midway."""
    paths.SOURCES_LOCK.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(paths.SOURCES_LOCK)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        print("Waiting for another `nodewise add` in this project.", flush=True)
        lock.acquire()
    try:
        for backup in sources_directory.glob(f"{STAGING_PREFIX}*/{BACKUP_DIRECTORY}/*"):
            if not (sources_directory / backup.name).exists():
                backup.rename(sources_directory / backup.name)
        yield
    finally:
        lock.release()


def check_trackable(directory: Path, file_names: list[str]) -> None:
    """Raise if DVC could not track `file_names` in the source `directory`."""
    if directory.resolve() != directory.absolute() or Path.cwd() not in directory.resolve().parents:
        raise UserError(
            f"DVC cannot track {directory}, which is outside the project or behind a symbolic "
            "link. Set data.root to a plain directory in the project."
        )
    # Only a trailing slash tells git that a missing path is a directory.
    query = str(directory) if directory.exists() else f"{directory}/"
    if is_ignored(query):
        rule = run_git("check-ignore", "--no-index", "--verbose", "--", query).split("\t")[0]
        raise UserError(
            f"{directory} is git-ignored by the rule {rule}, so DVC cannot track it. Remove or "
            "narrow that rule: the project's own rules keep your tables out of git."
        )
    with open_repository() as repository:
        for name in file_names:
            result = repository.dvcignore.check_ignore(str(directory.resolve() / name))
            if result.match:
                raise UserError(
                    f"{directory / name} is ignored by the rule {result.pattern_infos[-1]}, so "
                    "DVC cannot track it. Remove or narrow that rule."
                )


def check_recoverable(tables: list[Path], staged_directory: Path) -> None:
    """Raise unless each of `tables` is in `staged_directory` too, or in git and DVC's cache."""
    staged_hashes = [md5 for file in staged_directory.glob("*.dvc") for md5 in _read_hashes(file)]
    with open_repository() as repository:
        for table in filter(Path.exists, tables):
            md5, dvc_file = compute_hash(repository, table), _get_dvc_file(table)
            is_committed = (
                md5 in _read_hashes(dvc_file)
                and repository.cache.local.exists(md5)
                and not run_git("diff", "--name-only", "--", str(dvc_file))
            )
            if md5 not in staged_hashes and not is_committed:
                raise UserError(
                    f"--replace would delete {table}, whose current content is not committed. "
                    f"Move it elsewhere, or store it with `dvc add {table}` and commit."
                )


def choose_copy_names(originals: Mapping[str, Path], reserved_names: set[str]) -> dict[str, str]:
    """The files' own names by key, made safe for git and DVC, and distinct."""
    names: dict[Path, str] = {}
    for key, path in originals.items():
        name = re.sub(r"^\W+|[^\w.-]+", "_", path.name or path.resolve().name)
        name = re.sub(r"\.(dvc|yaml|lock)$", ".txt", name)
        while name.casefold() in map(str.casefold, [*names.values(), *reserved_names]):
            name = f"{key}_{name}"
        names.setdefault(path.resolve(), name)
    return {key: names[path.resolve()] for key, path in originals.items()}


def list_other_entries(directory: Path, tables: list[Path]) -> list[Path]:
    """The entries of the source `directory` besides source.yaml, `tables` and their .dvc files."""
    replaced_paths = {directory / SPEC_FILE, *tables, *map(_get_dvc_file, tables)}
    return sorted(set(directory.glob("*")) - replaced_paths)


def stage_source(
    staging_directory: Path, spec_text: str, tables: Mapping[str, Path], other_entries: list[Path]
) -> Path:
    """Build a complete source, with its `tables` (originals by copy name) in DVC's cache."""
    staged_directory = staging_directory / "source"
    staged_directory.mkdir()
    for name, original in tables.items():
        _copy_table(original, staged_directory / name)
    # DVC tracks nothing in a git-ignored directory, so a temporary repository without git writes
    # the .dvc files, whose paths are relative. It shares the project's cache.
    with open_repository() as project:
        cache_config = {**project.config["cache"], "dir": project.cache.local_cache_dir}
    (staging_directory / ".dvc").mkdir()
    core_config = {"site_cache_dir": str(staging_directory.resolve() / ".dvc/site")}
    with open_repository(staging_directory, core=core_config, cache=cache_config) as repository:
        repository.add([str(staged_directory.resolve() / name) for name in tables])
    (staged_directory / ".gitignore").write_text(IGNORE_RULES, newline="\n")
    (staged_directory / SPEC_FILE).write_text(spec_text, "utf-8", newline="\n")
    for entry in other_entries:
        (staged_directory / entry.name).unlink(missing_ok=True)
        if entry.is_dir() and not entry.is_symlink():
            shutil.copytree(entry, staged_directory / entry.name, symlinks=True)
        else:
            shutil.copy2(entry, staged_directory / entry.name, follow_symlinks=False)
    return staged_directory


def is_same_source(staged_directory: Path, directory: Path) -> bool:
    """Whether both have the same source.yaml, and .dvc files with the same hashes."""
    return all(
        (directory / file.name).is_file()
        and (directory / file.name).read_bytes() == file.read_bytes()
        for file in (staged_directory / SPEC_FILE, *staged_directory.glob("*.dvc"))
    )


def publish_source(staged_directory: Path, directory: Path) -> None:
    """Rename `staged_directory` to `directory`, whose old content is left in the staging area."""
    if not directory.exists():
        staged_directory.rename(directory)
        return
    backup = staged_directory.with_name(BACKUP_DIRECTORY) / directory.name
    backup.parent.mkdir()
    directory.rename(backup)
    try:
        staged_directory.rename(directory)
    except OSError:
        backup.rename(directory)
        raise
    backup.parent.rename(staged_directory.with_name("discarded"))  # never to be restored


def register_tables(directory: Path, names: Iterable[str]) -> None:
    """As after `dvc add`, let `dvc checkout` remove the copies on a revision that lacks them."""
    with open_repository() as repository:
        for name in names:
            repository.state.save_link(str(directory.resolve() / name), repository.fs)


def _copy_table(original: Path, copy: Path) -> None:
    """Copy a file or a directory of parts, without permissions, so that the copy is editable."""
    if not original.is_dir():
        shutil.copyfile(original, copy)
        return
    copy.mkdir()
    for entry in original.iterdir():
        if not entry.name.startswith(".") and entry.suffix != ".dvc":
            _copy_table(entry, copy / entry.name)


def _read_hashes(dvc_file: Path) -> list[str]:
    content = read_yaml(dvc_file) if dvc_file.is_file() else {}
    return list(get_recorded_hashes(content, "outs").values())


def _get_dvc_file(table: Path) -> Path:
    return table.with_name(f"{table.name}.dvc")

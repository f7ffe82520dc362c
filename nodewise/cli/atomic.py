"""Write files so that an interrupted command leaves the old state or the new one."""

import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import mkdtemp

import psutil

from nodewise.runtime.interrupts import defer_interrupts

STAGING_PREFIX = ".nodewise-staging-"


@contextmanager
def open_staging_directory(parent: Path) -> Iterator[Path]:
    """A temporary, git-ignored directory in `parent`. Those of killed processes are removed."""
    parent.mkdir(parents=True, exist_ok=True)
    for directory in parent.glob(f"{STAGING_PREFIX}*"):
        process_id = directory.name.removeprefix(STAGING_PREFIX).partition("-")[0]
        if process_id.isdecimal() and not psutil.pid_exists(int(process_id)):
            _remove_staging_directory(directory)
    directory = Path(mkdtemp(prefix=f"{STAGING_PREFIX}{os.getpid()}-", dir=parent))
    try:
        (directory / ".gitignore").write_text("*\n")
        yield directory
    finally:
        _remove_staging_directory(directory)


def _remove_staging_directory(directory: Path) -> None:
    """Its .gitignore is removed last, so a partial removal exposes nothing to git."""
    with suppress(OSError):
        for path in sorted(directory.iterdir(), key=lambda path: path.name == ".gitignore"):
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()
        directory.rmdir()


def write_files(contents: Mapping[Path, bytes]) -> None:
    """Stage all files in the working directory, and then rename each to its path, in order."""
    with open_staging_directory(Path()) as staging_directory:
        targets = {}
        for index, (path, content) in enumerate(contents.items()):
            staged_path = staging_directory / str(index)
            staged_path.write_bytes(content)
            if path.exists():
                shutil.copymode(path, staged_path)
            targets[staged_path] = path.resolve()
        with defer_interrupts():
            for staged_path, target in targets.items():
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.move(staged_path, target)

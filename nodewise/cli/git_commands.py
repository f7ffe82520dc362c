"""Run git as a command."""

import re
import shutil
import subprocess
from pathlib import Path

from nodewise.errors import UserError


def run_git(*arguments: str, check: bool = False, detach: bool = False) -> str:
    """Returns git's stdout. A failure raises UserError if `check`, and is ignored otherwise.

    With `detach`, signals to our process group do not reach git, so it leaves no stale index.lock.
    """
    if not shutil.which("git"):
        return ""
    process = subprocess.run(
        ["git", "--no-optional-locks", *arguments],
        capture_output=True,
        encoding="utf-8",
        check=False,
        start_new_session=detach,
    )
    if check and process.returncode:
        raise UserError(f"git failed: {process.stderr.strip() or process.stdout.strip()}")
    return process.stdout


def add_to_index(directory: Path) -> list[str]:
    """Run `git add`, if this is a git repository. Returns a note if that fails."""
    try:
        if run_git("rev-parse", "--git-dir"):
            run_git("add", "--", str(directory), check=True, detach=True)
    except UserError as error:
        return [f"Run `git add {directory}` yourself, since {error}"]
    return []


def list_uncommitted_files(paths: list[Path]) -> list[str]:
    """The modified, staged, untracked and ignored files among `paths`."""
    status_arguments = [
        "status",
        "--porcelain",
        "--ignored",
        "--untracked-files=all",
        "--no-renames",
        "-z",
    ]
    lines = run_git(*status_arguments, "--", *map(str, paths)).split("\0")[:-1] if paths else []
    return [line[3:] for line in lines]


def is_ignored(path: str) -> bool:
    """Whether an ignore rule matches `path`, which need not exist."""
    return bool(run_git("check-ignore", "--no-index", "--", path))


def exclude_from_git(paths: list[Path]) -> list[str]:
    """Add `paths`, which need not exist, to .git/info/exclude. Returns notes to print."""
    if not (top_level := run_git("rev-parse", "--show-toplevel").rstrip("\n")):
        return []
    root, notes = Path(top_level).resolve(), []
    for path in dict.fromkeys(path.resolve() for path in paths):
        if root not in path.parents:
            continue
        name = path.relative_to(root).as_posix()
        if run_git("--literal-pathspecs", "ls-files", "--", str(path)):
            notes.append(f"Note that git tracks {name} already")
            if not path.is_dir():
                continue
        if not is_ignored(str(path)):
            exclude_file = Path(run_git("rev-parse", "--git-path", "info/exclude").strip())
            exclude_file.parent.mkdir(exist_ok=True)
            with exclude_file.open("a", encoding="utf-8") as file:
                file.write("\n/" + re.sub(r"([][*?\\ ])", r"\\\1", name) + "\n")
            notes.append(f"{name} is now listed in .git/info/exclude, to keep it out of git")
    return notes

"""`nodewise init [--upgrade] [DIRECTORY]`."""

import shutil
from contextlib import chdir
from pathlib import Path

import yaml

from nodewise import paths
from nodewise.cli.atomic import write_files
from nodewise.cli.git_commands import list_uncommitted_files, run_git
from nodewise.cli.template import MERGED_FILE_NAMES, load_template, plan_additions
from nodewise.errors import UserError, format_list
from nodewise.runtime.stage_outputs import list_outputs

# Template files that are skipped if the directory has its own.
OPTIONAL_FILES = (Path("README.md"), Path(".dvc/config"), paths.CUSTOM_MODELS / "README.md")


def run_command(directory: Path, upgrade: bool) -> None:
    """Create a project in `directory` or, with `upgrade`, update the code of an existing one."""
    if not shutil.which("git"):
        raise UserError("A project needs git, and it is not installed. Install it first.")
    files = load_template()
    if upgrade:
        is_tracked = run_git("-C", str(directory), "ls-files", "--", "nodewise/version.py")
        if not is_tracked and not (directory / "nodewise/version.py").is_file():
            raise UserError(
                f"{directory} is not a nodewise project, so there is nothing to upgrade."
            )
    else:
        _check_conflicts(directory, files)
        directory.mkdir(parents=True, exist_ok=True)
    with chdir(directory):
        if upgrade:
            from nodewise.cli.upgrade import upgrade_project  # which imports DVC

            print(upgrade_project(files))
        else:
            print(_create_project(files, directory))


def _check_conflicts(directory: Path, files: dict[Path, bytes]) -> None:
    if (directory / "nodewise/version.py").exists() and (directory / paths.LOCK).exists():
        raise UserError(f"{directory} is a project already. To update its code, add --upgrade.")
    # DVC deletes a stage's outputs, without asking, before it runs.
    outputs = list_outputs(yaml.safe_load(files[paths.PIPELINE]))
    conflicts = [output for output in outputs if (directory / output).exists()]
    conflicts += [
        parent
        for path in (*outputs, *files)
        for parent in path.parents
        if (directory / parent).is_file()
    ]
    for path, content in files.items():
        target = directory / path
        may_differ = path in OPTIONAL_FILES or path.name in MERGED_FILE_NAMES
        if target.is_dir() or (
            target.exists() and not may_differ and target.read_bytes() != content
        ):
            conflicts.append(path)
    if conflicts:
        raise UserError(
            f"{directory} has its own {format_list(dict.fromkeys(conflicts))}, and nothing was "
            "changed. Choose a new directory, which may be inside this one."
        )


def _create_project(files: dict[Path, bytes], directory: Path) -> str:
    if not run_git("rev-parse", "--git-dir") or run_git("check-ignore", "."):
        run_git("init", "--quiet", "--initial-branch=main", check=True)
    # Files with uncommitted changes of the user's are left out of the commit.
    differing_paths = [path for path in files if path.exists() and path.read_bytes() != files[path]]
    uncommitted_paths = [path for path in differing_paths if list_uncommitted_files([path])]
    paths_to_commit = [str(path) for path in files if path not in uncommitted_paths]
    write_files(plan_additions(files))
    has_identity = bool(run_git("var", "GIT_AUTHOR_IDENT"))
    identity = [] if has_identity else ["-c", "user.name=nodewise", "-c", "user.email="]
    run_git("add", "--force", "--", *paths_to_commit, check=True)
    if run_git("diff", "--cached", "--name-only", "--", *paths_to_commit):
        commit_arguments = "commit", "--quiet", "-m", "Start a nodewise project"
        run_git(*identity, *commit_arguments, "--", *paths_to_commit, check=True)
    message = f"Created a project in {directory}. There, run `dvc repro`, or first `nodewise add`."
    if prefix := run_git("rev-parse", "--show-prefix").strip():
        message += (
            "\nFor pull-request comments, move .github/workflows/metrics.yml to the repository's "
            f"own .github/workflows, and set its PROJECT to {prefix.rstrip('/')}."
        )
    return message

"""`nodewise init`. .ci/install tests it from a wheel and from a git URL."""

import pytest
import yaml

from benchmarks.project import ROOT, Project
from nodewise.config.schema import Params, load_params

CHECKOUT = Project(ROOT)


def read_files(directory):
    files = (file for file in directory.rglob("*") if file.is_file() and ".git" not in file.parts)
    return {file: file.read_bytes() for file in files}


@pytest.fixture
def user_repository(tmp_path):
    """A repository of the user's, with a commit, a staged file and an unstaged edit."""
    repository = Project(tmp_path)
    repository.run("git", "init", "-q")
    for name in ("README.md", ".gitignore", "notes.txt"):
        (tmp_path / name).write_text("mine")
    repository.commit()
    (tmp_path / "notes.txt").write_text("edited")
    (tmp_path / "staged.txt").write_text("staged")
    repository.run("git", "add", "staged.txt")
    return repository


def test_init_commits_all_files_without_git_identity(tmp_path):
    environment = {"HOME": str(tmp_path), "GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_COUNT": "1"}
    environment |= {"GIT_CONFIG_KEY_0": "user.useConfigOnly", "GIT_CONFIG_VALUE_0": "true"}
    unset_flags = [
        f"-uGIT_{role}_{part}" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")
    ]
    CHECKOUT.run(
        "env", *unset_flags, "python", "-m", "nodewise", "init", tmp_path / "new", **environment
    )
    project = Project(tmp_path / "new")
    assert project.run("git", "rev-list", "--count", "HEAD") == "1\n"
    assert project.run("git", "status", "--porcelain") == ""
    tracked = set(project.run("git", "ls-files").split())
    shipped_files = CHECKOUT.run(
        "git", "ls-files", "data/sources", "recipes", "stages", ".github"
    ).split()
    assert {
        *shipped_files,
        "dvc.yaml",
        "README.md",
        ".dvc/config",
        "nodewise/report/page.html",
        "nodewise/report/regression.html",
    } <= tracked
    assert load_params(project.path / "params.yaml") == Params()


def test_no_shipped_file_is_git_ignored(new_project):
    assert new_project.run("git", "ls-files", "--cached", "--ignored", "--exclude-standard") == ""


def test_init_in_existing_repository_commits_only_template_files(user_repository):
    CHECKOUT.run("nodewise", "init", user_repository.path)
    assert user_repository.run("git", "status", "--porcelain") == " M notes.txt\nA  staged.txt\n"
    assert (user_repository.path / "README.md").read_text() == "mine"
    assert {"mine", "/data/raw/"} <= set(
        (user_repository.path / ".gitignore").read_text().splitlines()
    )


@pytest.mark.parametrize(
    "name", ["params.yaml", "stages", "data/raw", "metrics/summary.json", "plots/figures/graph.png"]
)
def test_init_rejects_files_at_template_and_output_paths(user_repository, name):
    (user_repository.path / name).parent.mkdir(parents=True, exist_ok=True)
    (user_repository.path / name).write_text("mine")
    before = read_files(user_repository.path)
    assert f"its own {name}" in CHECKOUT.run("nodewise", "init", user_repository.path, fails=True)
    assert "not a nodewise" in CHECKOUT.run(
        "nodewise", "init", "--upgrade", user_repository.path, fails=True
    )
    assert read_files(user_repository.path) == before


@pytest.mark.slow
def test_project_works_in_subdirectory_with_spaces_and_accents(user_repository):
    project = Project(user_repository.path / "mes données" / "été")
    assert "PROJECT to mes données/été" in CHECKOUT.run("nodewise", "init", project.path)
    project.set({"runs.count": 1, "baselines.mlp.enabled": False, "baselines.trees.enabled": False})
    project.run("dvc", "repro", "evaluate")
    project.commit()
    project.run("dvc", "exp", "run", "-S", "model.layers=3", "evaluate")
    assert "| accuracy |" in (output := project.run("nodewise", "diff"))
    assert "95% interval" in output


def test_installed_command_runs_project_copy(new_project):
    new_project.edit("nodewise/version.py", 'VERSION = "', 'VERSION = "the project has ')
    assert "the project has" in new_project.run("bash", "-c", "nodewise --version")
    assert "installed one" in new_project.run("nodewise", "init", "--upgrade", fails=True)


def test_upgrade_leaves_uncommitted_diff_and_keeps_user_files(new_project):
    project, upgrade_command = new_project, ("nodewise", "init", "--upgrade", new_project.path)
    assert "up to date" in CHECKOUT.run(*upgrade_command)
    project.edit("params.yaml", "layers: 2", "layers: 5  # mine")
    project.edit("params.yaml", "  trials: 16\n", "")
    project.edit("data/sources/karate/source.yaml", "kind:", "metric: macro_f1\nkind:")
    for name in ("models/mine.py", "nodewise/retired.py", "stages/train.py"):
        (project.path / name).write_text("# old")
    (project.path / "nodewise/estimators/mine.py").write_text("# mine")
    project.edit("nodewise/manifest.txt", "dvc.yaml\n", "dvc.yaml\nnodewise/retired.py\n")
    before = read_files(project.path)
    assert "your changes to nodewise/manifest.txt, stages/train.py" in CHECKOUT.run(
        *upgrade_command, fails=True
    )
    assert read_files(project.path) == before

    project.commit()
    CHECKOUT.run(*upgrade_command)
    expected_status = (
        " M nodewise/manifest.txt\n D nodewise/retired.py\n M params.yaml\n M stages/train.py\n"
    )
    assert project.run("git", "status", "--porcelain") == expected_status
    assert (project.path / "stages/train.py").read_bytes() == (
        ROOT / "stages/train.py"
    ).read_bytes()
    assert "layers: 5  # mine" in (text := (project.path / "params.yaml").read_text())
    assert yaml.safe_load(text)["compare"]["trials"] == 16


def test_help_imports_no_heavy_dependency():
    imports = CHECKOUT.run("python", "-X", "importtime", "-m", "nodewise", "--help")
    assert "nodewise.cli" in imports
    assert not [name for name in ("numpy", "pydantic", "dvc.", "ruamel") if name in imports]

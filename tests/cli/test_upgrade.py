"""`nodewise init --upgrade`: interruptions, and projects with directory outputs."""

import json
import py_compile
import shutil
import signal
from functools import partial
from hashlib import md5
from itertools import count
from pathlib import Path

import pytest

from nodewise import paths
from nodewise.cli import init
from nodewise.cli.template import MANIFEST, load_template
from nodewise.migrations import OBSOLETE_OUTPUTS
from tests.cli.interruption import run_until_event

OUTDATED_FILES = [Path("nodewise/version.py"), Path("stages/train.py"), Path("dvc.yaml")]
OBSOLETE_FILE = Path("nodewise/sources/spec.py")
OBSOLETE_PACKAGE_FILE = Path("nodewise/core/__init__.py")
run_upgrade = partial(init.run_command, Path(), upgrade=True)


@pytest.fixture
def old_project(current_project):
    """A project without a manifest, with outdated code and a module of the user's."""
    MANIFEST.unlink()
    OBSOLETE_FILE.parent.mkdir()
    for path in (*OUTDATED_FILES, OBSOLETE_FILE, OBSOLETE_FILE.with_name("mine.py")):
        path.write_text("# old")
    OBSOLETE_PACKAGE_FILE.parent.mkdir(parents=True)
    OBSOLETE_PACKAGE_FILE.touch()
    for path in (OBSOLETE_FILE, OBSOLETE_PACKAGE_FILE):
        py_compile.compile(str(path))
    current_project.commit()
    return current_project


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.slow
def test_rerun_completes_interrupted_upgrade(old_project, tmp_path, monkeypatch, signal_number):
    files = load_template()
    for event_index in count():
        directory = shutil.copytree(old_project.path, tmp_path / str(event_index))
        monkeypatch.chdir(directory)
        events = {"os.rename", "os.remove"}
        if not run_until_event(directory, run_upgrade, events, event_index, signal_number):
            break
        are_old = {path.read_bytes() == b"# old" for path in OUTDATED_FILES}
        assert len(are_old) == 1 or signal_number == signal.SIGKILL
        run_upgrade()
        assert all(path.read_bytes() == files[path] for path in (*OUTDATED_FILES, MANIFEST))
        assert [path.name for path in OBSOLETE_FILE.parent.iterdir()] == ["mine.py"]
        assert not OBSOLETE_PACKAGE_FILE.parent.exists()
    assert event_index > len(OUTDATED_FILES)


def test_checkout_after_upgrade_keeps_files_in_former_directory_output(old_project, capsys):
    command = "mkdir data/raw && echo parsed > data/raw/old.bin"
    Path("dvc.yaml").write_text(f"stages: {{download: {{cmd: '{command}', outs: [data/raw]}}}}")
    old_project.run("dvc", "repro")
    Path("data/raw/people.csv").write_text("mine")
    old_project.run("dvc", "commit", "--force")  # as `dvc exp save` does
    old_project.commit()
    Path("plots/figures").mkdir(parents=True)
    Path("plots/figures/filter.png").write_text("my figure")
    run_upgrade()
    assert "will overwrite plots/figures/filter.png" in capsys.readouterr().out
    old_project.run("dvc", "checkout", "--force", "--allow-missing")
    old_project.run("dvc", "repro", "download")
    assert Path("data/raw/people.csv").read_text() == "mine"


def test_upgrade_deletes_obsolete_predictions_files_unless_edited(old_project, capsys):
    unedited, edited = OBSOLETE_OUTPUTS
    outputs = [
        {"path": path.as_posix(), "md5": md5(b"id\n").hexdigest()} for path in OBSOLETE_OUTPUTS
    ]
    paths.LOCK.write_text(json.dumps({"schema": "2.0", "stages": {"old": {"outs": outputs}}}))
    paths.RESULTS.mkdir()
    unedited.write_bytes(b"id\n")
    edited.write_bytes(b"id,notes\n")
    run_upgrade()
    output = capsys.readouterr().out
    assert f"Deleted: {unedited}" in output
    assert f"Kept {edited}" in output
    assert not unedited.exists()
    assert edited.read_bytes() == b"id,notes\n"


def test_upgrade_restores_params_that_dvc_requires(current_project):
    current_project.edit("params.yaml", "  root: data/sources\n", "")
    assert "data.root" in current_project.run("dvc", "repro", "download", fails=True)
    run_upgrade()
    assert "34 nodes" in current_project.run("dvc", "repro", "download")

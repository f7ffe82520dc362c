"""Fault injection. After each fault, `dvc repro` must give the bytes of a fault-free run."""

import time

import psutil
import pytest
import yaml

from benchmarks.project import Project
from tests.helpers import list_stages_run, requires_gensim

pytestmark = pytest.mark.slow

# Python runs this at start-up. It injects the fault once the stage forks or begins to write.
FAULT_INJECTOR = """
import os, resource, signal, sys, threading

stage, _, action = os.environ.get("FAULT", "").partition(":")
if stage and stage == os.environ.get("DVC_STAGE"):
    stage_pid, dvc_pid, done = os.getpid(), int(os.environ.get("DVC_PID", 0)), []

    def inject_fault():
        if not done and os.getpid() == stage_pid:
            done.append(True)
            exec(action)

    def inject_on_write(event, arguments):
        if event == "os.mkdir" and str(arguments[0]).startswith(("data", "metrics", "plots")):
            inject_fault()

    os.register_at_fork(after_in_parent=lambda: threading.Timer(0.01, inject_fault).start())
    sys.addaudithook(inject_on_write)
"""
# A background job, as these tests may be, inherits SIG_IGN for SIGINT.
DVC_LAUNCHER = """
import os, signal, sys
signal.signal(signal.SIGINT, signal.SIG_DFL)
os.execvpe("dvc", ["dvc", "repro", *sys.argv[1:]], {**os.environ, "DVC_PID": str(os.getpid())})
"""
INTERRUPT = "os.killpg(0, signal.SIGINT)"  # as Ctrl-C does
KILL = "os.kill(stage_pid, signal.SIGKILL)"
# Under this limit Python 3.11 would store truncated bytecode files, which no rerun repairs.
FULL_DISK = "sys.dont_write_bytecode = True; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))"
STAGES = ("download", "preprocess", "featurize", "train", "baselines@trees", "ablate", "compare")
STAGES += ("members", "ensemble", "evaluate", "plot")
ALL_STAGES_ENABLED = {
    "runs.count": 4,
    "ensemble.members": ["model", "graph_linear", "logreg"],
    "baselines.random_walk.enabled": True,
    "ablate.grid.model.hidden": [8, 16],
    "compare.models": ["sgc", "mlp"],
    "compare.trials": 2,
}


def run_with_fault(project, fault, *targets):
    directory = project.path.parent / "fault_injector"
    directory.mkdir(exist_ok=True)
    (directory / "sitecustomize.py").write_text(FAULT_INJECTOR)
    environment = {"FAULT": fault, "PYTHONPATH": str(directory), "NODEWISE_JOBS": "2"}
    return project.run(
        "python", "-c", DVC_LAUNCHER, *targets, fails=True, SHELL="/bin/sh", **environment
    )


def get_output_hashes(project):
    """DVC's hash of every output, once it has checked them against the files."""
    assert "up to date" in project.run("dvc", "status")
    stages = yaml.safe_load((project.path / "dvc.lock").read_text())["stages"]
    return {name: stage["outs"] for name, stage in stages.items()}


def find_orphan_processes(project):
    for _ in range(50):
        processes = [p for p in psutil.process_iter(["cwd"]) if p.info["cwd"] == str(project.path)]
        if not processes:
            break
        time.sleep(0.1)
    return processes


@requires_gensim
def test_every_stage_recovers_from_interrupt_kill_and_full_disk(tmp_path):
    reference, faulty = (Project.create(tmp_path / name) for name in ("reference", "faulty"))
    for project in (reference, faulty):
        project.set(ALL_STAGES_ENABLED)
    reference.run("dvc", "repro")
    unexpected_outputs = []
    for stage in STAGES:
        for action, expected_text in (
            (INTERRUPT, "nterrupted"),
            (KILL, "exited with"),
            (FULL_DISK, "disk is full"),
        ):
            output = run_with_fault(faulty, f"{stage}:{action}", stage)
            unexpected_outputs += [output] * (expected_text not in output)
            assert not find_orphan_processes(faulty)
    assert not unexpected_outputs, "\n".join(unexpected_outputs)
    faulty.run("dvc", "repro")
    assert get_output_hashes(faulty) == get_output_hashes(reference)


def test_stage_exits_when_dvc_is_killed(project):
    expected_hashes = get_output_hashes(project)
    action = "os.kill(dvc_pid, signal.SIGKILL)"
    project.set({"train.max_epochs": 10**7, "train.patience": 10**7})
    run_with_fault(project, f"train:{action}")
    assert not find_orphan_processes(project)
    project.run("git", "checkout", "params.yaml")
    project.run("dvc", "repro")
    assert get_output_hashes(project) == expected_hashes


@pytest.mark.parametrize(
    ("stage", "file", "old", "new"),
    [
        ("train", "params.yaml", "hidden: 64", "hidden: 2"),
        ("train", "nodewise/estimators/gcn.py", ".relu()", ".tanh()"),
        ("download", "data/sources/mine/people.csv", "student", "family"),
    ],
)
def test_edit_during_a_stage_enters_neither_lock_nor_run_cache(new_project, stage, file, old, new):
    project = new_project
    project.run("nodewise", "example", "example")
    tables = "--nodes", "example/people.csv", "--edges", "example/links.csv"
    project.run("nodewise", "add", "mine", *tables, "--label", "segment")
    edit = f"p = __import__('pathlib').Path({file!r}); "
    edit += f"p.write_text(p.read_text().replace({old!r}, {new!r}, 1))"
    assert f"changed while {stage} ran" in run_with_fault(project, f"{stage}:{edit}", stage)
    assert stage in list_stages_run(project.run("dvc", "repro", stage))
    lock = (project.path / "dvc.lock").read_bytes()
    project.run("dvc", "repro", "--force", "--single-item", stage)
    assert (project.path / "dvc.lock").read_bytes() == lock


def test_truncated_or_wrong_kind_artifact_is_reported_and_rebuilt(project):
    expected_hashes, file = (
        get_output_hashes(project),
        project.path / "data/train/predictions.safetensors",
    )
    wrong_kind = (project.path / "data/train/history.safetensors").read_bytes()
    for content, expected_text in (
        (file.read_bytes()[:-9], "truncated"),
        (wrong_kind, "not a nodewise"),
    ):
        file.write_bytes(content)
        assert expected_text in project.run("python", "-m", "stages.evaluate", fails=True)
        project.run("dvc", "repro")
        assert get_output_hashes(project) == expected_hashes


def test_nan_loss_is_reported_with_its_run_and_changes_no_metric(project):
    expected_hashes = get_output_hashes(project)
    project.set({"train.lr": 1e30})
    assert "the run with seed 42" in project.run("dvc", "repro", fails=True)
    assert project.run("git", "status", "--porcelain", "metrics") == ""
    project.run("git", "checkout", "params.yaml")
    project.run("dvc", "repro")
    assert get_output_hashes(project) == expected_hashes


def test_corrupt_download_does_not_break_the_next_download(mirror, new_project, tmp_path):
    name, cache = "npz/chameleon_filtered.npz", str(tmp_path / "cache")
    (tmp_path / "npz").mkdir()
    (tmp_path / name).write_bytes((mirror / name).read_bytes()[:-100])
    new_project.set({"data.name": "chameleon-filtered"})
    download = "dvc", "repro", "download"
    output = new_project.run(
        *download, fails=True, NODEWISE_MIRROR=str(tmp_path), NODEWISE_CACHE=cache
    )
    assert "SHA-256" in output
    assert "890 nodes" in new_project.run(*download, NODEWISE_CACHE=cache)


def test_push_clone_pull_and_predict_without_training(new_project, tmp_path):
    project = new_project
    project.run("nodewise", "example", tmp_path)
    tables = "--nodes", tmp_path / "people.csv", "--edges", tmp_path / "links.csv"
    project.run("nodewise", "add", "mine", *tables, "--label", "segment")
    project.set({"runs.count": 2})
    project.run("dvc", "repro")
    project.run("dvc", "remote", "add", "--default", "shared", tmp_path / "remote")
    project.commit()
    project.run("dvc", "push")

    project.run("git", "clone", "-q", ".", tmp_path / "clone")
    clone = Project(tmp_path / "clone")
    assert "dvc pull" in clone.run("nodewise", "predict", *tables, "--out", "x.csv", fails=True)
    clone.run("dvc", "pull")
    clone.run("nodewise", "predict", *tables, "--out", "x.csv")
    trained = (project.path / "data/results/predictions.csv").read_bytes()
    assert (clone.path / "x.csv").read_bytes() == trained
    assert not list_stages_run(clone.run("dvc", "repro"))

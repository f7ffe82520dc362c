"""A real Dask scheduler on loopback, with two workers that cannot import nodewise by themselves."""

import os
import socket
import subprocess
import sys

import pytest
from distributed import Client

from nodewise.data.members import save_members
from nodewise.errors import UserError
from nodewise.runtime import cluster as cluster_module
from tests.ensemble.helpers import fit_all_members, make_params
from tests.helpers import make_planted_dataset, prepare_data

CUSTOM_MODEL_CODE = """
import os, signal
import torch

class Net(torch.nn.Linear):
    def __init__(self, in_channels, out_channels):
        super().__init__(in_channels, out_channels)
        if torch.initial_seed() == 44 and os.path.exists(path := os.environ.get("KILL_FLAG", "")):
            os.remove(path)
            os.kill(os.getpid(), signal.SIGKILL)

    def forward(self, x, edge_index):
        return super().forward(x)
"""
OUTPUTS = ("data/train/predictions.safetensors", "metrics/ablation.csv", "metrics/leaderboard.csv")


@pytest.fixture
def cluster(tmp_path):
    """The address and the workers. While the kill flag exists, a run with seed 44 kills one."""
    directory = tmp_path / "cluster"
    directory.mkdir()
    (directory / "nodewise.py").write_text("raise ImportError('nodewise is not installed')")
    dask = [sys.executable, "-m", "dask"]
    loopback_flags = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    loopback_flags += ["--scheduler-file", "address.json"]
    environment = {
        **os.environ,
        "PYTHONPATH": str(directory),
        "KILL_FLAG": str(tmp_path / "kill_flag"),
        "DASK_TEMPORARY_DIRECTORY": str(directory),
    }
    worker = [*dask, "worker", "--no-nanny", *loopback_flags, "--nthreads"]
    commands = [*dask, "scheduler", "--port", "0", *loopback_flags], [*worker, "1"], [*worker, "1"]
    processes = [subprocess.Popen(command, cwd=directory, env=environment) for command in commands]
    try:
        with Client(scheduler_file=str(directory / "address.json"), timeout=60) as client:
            client.wait_for_workers(2, 60)
            yield client.scheduler.address, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.mark.slow
def test_cluster_matches_local_results_despite_a_killed_worker(project, cluster, tmp_path):
    address, workers = cluster
    (project.path / "models/net.py").write_text(CUSTOM_MODEL_CODE)
    # The results match only if the project's edited code is uploaded to the workers.
    project.edit("nodewise/estimators/sgc.py", "+ self.bias", "+ 2 * self.bias")
    settings = {"runs.count": 6, "model.name": "net:Net", "train.max_epochs": 20}
    studies = {"ablate.grid.train.lr": [0.01, 0.1], "compare.models": ["sgc", "logreg"]}
    project.set(settings | studies | {"compare.trials": 3})

    def run_stages(**environment):
        for stage in ("train", "ablate", "compare"):
            project.run("python", "-m", f"stages.{stage}", **environment)
        return [(project.path / file).read_bytes() for file in OUTPUTS]

    expected = run_stages(DVC_ROOT=str(tmp_path / "local"))
    (tmp_path / "kill_flag").touch()
    assert run_stages(NODEWISE_SCHEDULER=address, DVC_ROOT=str(tmp_path / "remote")) == expected
    assert sorted(worker.poll() or 0 for worker in workers) == [-9, 0]

    project.set({"train.lr": 1e30})
    output = project.run("python", "-m", "stages.train", fails=True, NODEWISE_SCHEDULER=address)
    assert "the run with seed 4" in output


@pytest.mark.slow
def test_cluster_fits_the_same_members_as_one_process(cluster, monkeypatch, tmp_path):
    data = prepare_data(make_planted_dataset(90)).with_engineered()
    monkeypatch.setenv("NODEWISE_JOBS", "1")
    for name, address in (("remote", cluster[0]), ("local", "")):
        monkeypatch.setenv("NODEWISE_SCHEDULER", address)
        save_members(tmp_path / name, fit_all_members(data, make_params(["auto"])))
    assert (tmp_path / "remote").read_bytes() == (tmp_path / "local").read_bytes()


def test_unresponsive_scheduler_is_reported(monkeypatch):
    monkeypatch.setattr(cluster_module, "CONNECT_TIMEOUT_SECONDS", 0.2)
    with socket.socket() as unused_socket:
        unused_socket.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused_socket.getsockname()[1]}"
        with (
            pytest.raises(UserError, match="no Dask scheduler"),
            cluster_module.open_cluster_pool(address, abs),
        ):
            pass

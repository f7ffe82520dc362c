import pytest


@pytest.fixture(autouse=True)
def run_jobs_in_process(monkeypatch):
    """On these small graphs, starting a worker pool takes longer than the jobs."""
    monkeypatch.setenv("NODEWISE_JOBS", "1")

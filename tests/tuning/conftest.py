import pytest

from nodewise.tuning.jobs import JobRunner


@pytest.fixture
def executed_jobs(monkeypatch):
    """The jobs that a search runs, all of them in this process."""
    jobs, run_job = [], JobRunner.__call__
    monkeypatch.setenv("NODEWISE_JOBS", "1")
    monkeypatch.setattr(
        JobRunner, "__call__", lambda runner, job: jobs.append(job) or run_job(runner, job)
    )
    return jobs

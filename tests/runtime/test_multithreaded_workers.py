from nodewise.runtime.workers import ResourceRequirements, run_jobs


def test_multithreaded_workers_start_and_return_results_in_order(monkeypatch):
    monkeypatch.setenv("NODEWISE_JOBS", "2")
    assert list(run_jobs(abs, [-1, -2, 3], ResourceRequirements(thread_count=2))) == [1, 2, 3]

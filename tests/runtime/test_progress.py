import threading

from nodewise.runtime import progress


def test_elapsed_time_is_printed_until_the_work_ends(monkeypatch):
    lines, has_printed, thread_count = [], threading.Event(), threading.active_count()

    def record_line(line, flush):
        lines.append(line)
        has_printed.set()

    monkeypatch.setattr(progress, "PROGRESS_INTERVAL_SECONDS", 0.001)
    monkeypatch.setattr(progress, "print", record_line, raising=False)
    with progress.report_elapsed_time("featurize"):
        assert has_printed.wait(timeout=60)
    assert lines[0].startswith("  featurize: running for ")
    assert threading.active_count() <= thread_count

import gc

from nodewise.runtime.garbage_collection import defer_garbage_collection
from nodewise.runtime.workers import run_jobs


def test_jobs_run_at_the_default_threshold_and_a_callers_objects_are_not_frozen():
    default_threshold, freeze_count = gc.get_threshold(), gc.get_freeze_count()
    list(run_jobs(int, [0]))
    assert gc.get_freeze_count() <= freeze_count
    defer_garbage_collection()
    try:
        assert gc.get_threshold() > default_threshold
        assert list(run_jobs(lambda _: gc.get_threshold(), [0])) == [default_threshold]
    finally:
        gc.unfreeze()
        gc.set_threshold(*default_threshold)

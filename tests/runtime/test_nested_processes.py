import os
import subprocess
import sys


def test_multiprocessing_child_exits_after_running_jobs():
    script = (
        "import multiprocessing; from nodewise.runtime.workers import run_jobs\n"
        "target = lambda: print(*run_jobs(abs, [-1, -2]))\n"
        "multiprocessing.get_context('fork').Process(target=target).start()"
    )
    environment = {**os.environ, "NODEWISE_JOBS": "2"}
    output = subprocess.check_output([sys.executable, "-c", script], env=environment, timeout=60)
    assert output == b"1 2\n"

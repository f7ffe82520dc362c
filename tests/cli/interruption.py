"""Run a function in a forked process that signals itself at a chosen file-system operation."""

import multiprocessing
import os
import signal
import sys
from itertools import count

RENAMES = {"os.rename"}
MUTATIONS = {*RENAMES, "os.remove", "os.rmdir", "shutil.copyfile", "subprocess.Popen"}


def start_process(directory, function):
    def run_child():
        os.chdir(directory)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        function()

    process = multiprocessing.get_context("fork").Process(target=run_child)
    process.start()
    return process


def run_until_event(directory, function, events, event_index, signal_number=signal.SIGKILL):
    """Send `signal_number` before audit event `event_index`. Returns whether it was sent."""

    def run_child():
        indices = count()

        def handle_event(event, _):
            if event in events and next(indices) == event_index:
                os.kill(os.getpid(), signal_number)

        sys.addaudithook(handle_event)
        try:
            function()
        except KeyboardInterrupt:
            sys.exit(130)

    process = start_process(directory, run_child)
    process.join()
    assert process.exitcode in (0, 130, -signal.SIGKILL)
    return process.exitcode != 0

"""Terminate an orphaned process, whose results would never be read."""

import os
import threading
import time
from contextlib import suppress

import psutil


def exit_with_process(pid: int) -> None:
    """Start a thread that terminates this process when process `pid` ends."""

    def watch_process() -> None:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(pid)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch_process, daemon=True).start()


def find_launcher_pid() -> int:
    """The parent's PID or, if the parent is a shell that did not exec, the grandparent's."""
    parent = psutil.Process(os.getppid())
    return parent.ppid() if parent.name().endswith("sh") else parent.pid

"""The memory limit, and how many runs fit in it."""

import math
import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from nodewise.errors import UserError

CGROUP_LIMIT_FILES = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
PROCESS_BYTES = 0.4e9  # Python with torch


class MemoryEstimate(NamedTuple):
    shared_bytes: float  # for all runs together
    run_bytes: float  # for each run in progress


def get_memory_limit() -> float:
    """In bytes: NODEWISE_MEMORY, or else the machine's or the container's."""
    if requested := os.environ.get("NODEWISE_MEMORY"):
        with suppress(ValueError):
            if 0 < float(requested) < math.inf:
                return float(requested) * 1e9
        raise UserError(
            f"NODEWISE_MEMORY is {requested!r}, but it should be a number of gigabytes."
        )
    limits = [psutil.virtual_memory().total]
    for file in CGROUP_LIMIT_FILES:
        with suppress(OSError, ValueError):  # absent, or "max"
            limits.append(int(Path(file).read_text()))
    return min(limits)


def count_concurrent_runs(shared_bytes: float, run_bytes: float) -> int:
    """How many worker processes fit in 80% of the limit. See `MemoryEstimate` for the arguments."""
    return int((0.8 * get_memory_limit() - shared_bytes) // (run_bytes + PROCESS_BYTES))

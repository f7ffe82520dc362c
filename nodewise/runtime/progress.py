"""Progress as plain lines, which also read well in a log."""

import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

PROGRESS_INTERVAL_SECONDS = 5
Item = TypeVar("Item")


def iterate_with_progress(items: Iterable[Item], count: int, description: str) -> Iterator[Item]:
    """Yield the `count` finished fits in `items`, and print how many are done every few seconds."""
    next_report_time = time.monotonic() + PROGRESS_INTERVAL_SECONDS
    for number, item in enumerate(items, 1):
        if number < count and time.monotonic() > next_report_time:
            next_report_time = time.monotonic() + PROGRESS_INTERVAL_SECONDS
            print(f"  {description}: {number} of {count} fits done", flush=True)
        yield item


@contextmanager
def report_elapsed_time(description: str) -> Iterator[None]:
    """Print the elapsed time every few seconds, for work that has no steps to count."""
    is_finished, start_time = threading.Event(), time.monotonic()

    def print_periodically() -> None:
        while not is_finished.wait(PROGRESS_INTERVAL_SECONDS):
            print(f"  {description}: running for {time.monotonic() - start_time:.0f} s", flush=True)

    thread = threading.Thread(target=print_periodically, daemon=True)
    thread.start()
    try:
        yield
    finally:
        is_finished.set()
        thread.join()

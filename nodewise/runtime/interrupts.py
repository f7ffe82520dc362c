"""Postpone Ctrl-C past a block that must not be interrupted."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def defer_interrupts() -> Iterator[None]:
    """Deliver a SIGINT that arrives inside the block only when the block has finished."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    received_signals = []
    handler = signal.signal(signal.SIGINT, lambda number, _: received_signals.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
    if received_signals:
        signal.raise_signal(signal.SIGINT)

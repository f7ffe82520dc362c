"""Fewer garbage collections while a stage imports its libraries, whose objects all stay alive."""

import gc

DEFAULT_THRESHOLD, IMPORT_THRESHOLD = gc.get_threshold()[0], 200_000


def defer_garbage_collection() -> None:
    """It affects the whole process, so only stages call it."""
    gc.set_threshold(IMPORT_THRESHOLD)


def resume_garbage_collection() -> None:
    """Undo `defer_garbage_collection`, if it was called, for objects that are created from now on.

    A fit may leave large arrays in reference cycles, which must not accumulate.
    """
    if gc.get_threshold()[0] == IMPORT_THRESHOLD:
        gc.freeze()
        gc.set_threshold(DEFAULT_THRESHOLD)

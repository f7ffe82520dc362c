"""Errors that are reported without a traceback, and helpers for their messages."""

import errno
import io
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

DISK_REMEDY = (
    "If the disk is full, free some space and run again. Old outputs are in .dvc/cache "
    "(see `dvc gc`) and compare's runs in .dvc/tmp/runs."
)


class UserError(Exception):
    """An error that the user can fix. The message states its location and the remedy."""


def suggest_name(name: str, choices: Iterable[str]) -> str:
    """A sentence that suggests the closest match to `name`, or else lists `choices`."""
    by_lower_case = {choice.lower(): choice for choice in choices}
    if matches := get_close_matches(name.lower(), by_lower_case, n=1, cutoff=0.7):
        return f"Did you mean {by_lower_case[matches[0]]}?"
    return f"The choices are: {format_list(by_lower_case.values(), 25)}."


def format_list(items: Iterable[object], max_count: int = 5, separator: str = ", ") -> str:
    """Join the first `max_count` items, and state how many are omitted."""
    texts = [str(item) for item in items]
    suffix = f" and {len(texts) - max_count:,} more" if len(texts) > max_count else ""
    return separator.join(texts[:max_count]) + suffix


def is_out_of_memory(error: Exception) -> bool:
    """Also true for the RuntimeError that torch and cuBLAS raise instead of MemoryError."""
    pattern = "(out of|allocate) memory|STATUS_ALLOC_FAILED"
    return isinstance(error, MemoryError) or bool(re.search(pattern, str(error)))


@contextmanager
def report_user_errors() -> Iterator[None]:
    """Exit with a one-line message on any error that is not a bug in nodewise."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # the console may not encode a user's names
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        yield
    except UserError as error:
        sys.exit(f"error: {error}")
    except ModuleNotFoundError as error:
        if error.name in ("distributed", "cloudpickle"):
            sys.exit("error: NODEWISE_SCHEDULER needs Dask. Run `pip install distributed`.")
        sys.exit(
            f"error: {sys.executable} has no module {error.name}. Activate the project's "
            "environment (source .venv/bin/activate), or run `pip install -r requirements.txt`."
        )
    except OSError as error:
        is_disk_full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        sys.exit(f"error: {error}{f'. {DISK_REMEDY}' * is_disk_full}")
    except (MemoryError, RuntimeError) as error:  # torch raises the latter
        if not is_out_of_memory(error):
            raise
        sys.exit(
            "error: out of memory. Close other programs, or set NODEWISE_MEMORY to the gigabytes "
            "that are free, so that train names the settings that fit."
        )
    except KeyboardInterrupt:
        print("Interrupted. Run the same command to resume.", file=sys.stderr)
        sys.exit(130)

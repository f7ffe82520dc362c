"""Configuration of glibc's allocator."""

import ctypes
import platform

MAX_NODE_COUNT = 500_000


def retain_freed_memory(node_count: int = 0) -> None:
    """Stop glibc from unmapping each large tensor, only to fault it in again an epoch later.

    It affects the whole process, so only commands call it. The fragmentation costs up to a third
    more memory, so it does nothing if `node_count` exceeds MAX_NODE_COUNT.
    """
    if platform.libc_ver()[0] == "glibc" and node_count <= MAX_NODE_COUNT:
        trim_threshold, mmap_max = -1, -4  # from malloc.h
        libc = ctypes.CDLL(None)
        libc.mallopt(mmap_max, 0)
        libc.mallopt(trim_threshold, 2**31 - 1)

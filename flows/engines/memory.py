"""How a process of our own takes memory from the system."""

import ctypes
import os
import sys

# glibc's names for two of its settings.
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_KEPT_BYTES = 64 << 20
_LARGEST_POOLED_BYTES = 32 << 20


def keep_freed_memory() -> None:
    """Call it before Polars is imported.

    Both allocators would hand a large array's pages back at once, and the next array would fault
    them in again one by one. In a virtual machine that is a fifth of a small reindex.
    """
    if sys.platform != "linux":
        return
    os.environ["_RJEM_MALLOC_CONF"] = "dirty_decay_ms:10000,thp:always"
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):  # musl has none
        mallopt(_M_TRIM_THRESHOLD, _KEPT_BYTES)
        mallopt(_M_MMAP_THRESHOLD, _LARGEST_POOLED_BYTES)

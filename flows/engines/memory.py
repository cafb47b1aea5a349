"""How a process of our own takes memory from the system."""

import ctypes
import math
import os
import sys

# glibc's numbers for its settings.
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
_CORES_PER_ARENA = 4
_KEPT_BYTES = 64 << 20
_LARGEST_POOLED_BYTES = 32 << 20


def keep_freed_memory() -> None:
    """Call it before Polars is imported.

    Both allocators would hand a large array's pages back at once, and the next array would fault
    them in again one by one. In a virtual machine that is a fifth of a small reindex. They
    would also give each thread an arena of its own, whose free pages no other thread can use.
    """
    if sys.platform != "linux":
        return
    arenas = math.ceil(len(os.sched_getaffinity(0)) / _CORES_PER_ARENA)
    os.environ["_RJEM_MALLOC_CONF"] = f"dirty_decay_ms:10000,thp:always,narenas:{arenas}"
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):  # musl has none
        mallopt(_M_TRIM_THRESHOLD, _KEPT_BYTES)
        mallopt(_M_MMAP_THRESHOLD, _LARGEST_POOLED_BYTES)
        mallopt(_M_ARENA_MAX, arenas)

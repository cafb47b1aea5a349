"""A progress bar on a terminal, and silence in a log file."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress(label: str, total: int) -> Iterator[Callable[[], object]]:
    """Yield a function to call after each finished job."""
    if not total or not sys.stderr.isatty():
        yield lambda: None
        return
    from tqdm import tqdm

    layout = "{desc:<14}{percentage:3.0f}% {bar} {elapsed}<{remaining}"
    with tqdm(desc=label, total=total, bar_format=layout, leave=False) as bar:
        yield bar.update

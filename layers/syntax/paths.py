"""Paths that count from a repository's root, which is itself the empty path."""

import posixpath
from collections.abc import Iterable


def joined(folder: str, relative: str) -> str:
    """
    >>> joined("shop/api", "../cart.py"), joined("shop", "..")
    ('shop/cart.py', '')
    """
    path = posixpath.normpath(posixpath.join(folder, relative))
    return "" if path == "." else path


def folders_above(path: str) -> list[str]:
    """
    >>> folders_above("shop/api/cart.py")
    ['shop/api', 'shop', '']
    """
    parts = path.split("/")
    return ["/".join(parts[:depth]) for depth in reversed(range(len(parts)))]


def nearest_first(path: str, candidates: Iterable[str]) -> tuple[str, ...]:
    """The candidates, by how much of their folders they share with a path."""
    return tuple(sorted(candidates, key=lambda each: -len(posixpath.commonpath([path, each]))))

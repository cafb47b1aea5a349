"""Which indexed repository a log means, when it does not spell the name as the index does."""

import re
from collections.abc import Iterable, Mapping, Sequence

from opora.layers.sources.remote import without_credentials

# Between the host, the owner and the name. A plus stands for a slash in a folder's name.
_SEPARATOR = re.compile(r"[/\\:]+|(?<=\w)\+(?=\w)")


class RepoNames:
    """
    >>> names = RepoNames(["shop", "acme/mail", "fork/mail"], {"shop": ["магазин"]})
    >>> [names.find(text) for text in ("Shop", "git@host.io:acme/shop.git", "Магазин")]
    ['shop', 'shop', 'shop']
    >>> [names.find(text) for text in ("https://host.io/acme/mail/", "mail", "other/mail")]
    ['acme/mail', None, None]
    """

    def __init__(self, repos: Iterable[str], aliases: Mapping[str, Sequence[str]]) -> None:
        self._repos = set(repos)
        self._known = [
            (_parts(name), repo) for repo in self._repos for name in (repo, *aliases.get(repo, ()))
        ]

    def find(self, written: str) -> str | None:
        """Either name may leave out the host or the owner. None unless one repository fits best."""
        if written in self._repos:
            return written
        given = _parts(written)
        fits = [(_fit(given, own), repo) for own, repo in self._known]
        best = max((fit for fit, _ in fits), default=0)
        repos = {repo for fit, repo in fits if fit == best > 0}
        return repos.pop() if len(repos) == 1 else None


def _parts(name: str) -> list[str]:
    """The name first, then its owner and its host."""
    path = without_credentials(name).casefold().rstrip("/").removesuffix(".git")
    return [part for part in reversed(_SEPARATOR.split(path)) if part]


def _fit(given: list[str], own: list[str]) -> float:
    """The number of parts that agree, and a half more for a whole name; 0 if any disagrees."""
    shared = min(len(given), len(own))
    if not shared or given[:shared] != own[:shared]:
        return 0
    return shared + (shared == len(own)) / 2

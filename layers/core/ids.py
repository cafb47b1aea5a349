"""Deterministic ids: the same inputs give the same id on any machine, in any release."""

from hashlib import blake2b


def digest(*parts: object) -> str:
    """Sixteen hex digits that identify a sequence of strings and numbers."""
    return digest_bytes("\0".join(map(str, parts)).encode("utf-8", "surrogatepass"))


def digest_bytes(content: bytes) -> str:
    return blake2b(content, digest_size=8).hexdigest()


def symbol_id(repo: str, path: str, qualified_name: str, ordinal: int = 0) -> str:
    """A definition's id. `ordinal` tells apart overloads and redefinitions within one file."""
    return digest(repo, path, qualified_name, ordinal)

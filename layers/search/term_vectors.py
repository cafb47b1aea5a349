"""The bundled static word vectors: terms that are about the same thing point the same way.

benchmarks/quality/fit_vectors.py makes them, and data/vectors/README.md says from what.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from opora.data import DATA

FOLDER = DATA / "vectors"
# Vectors hold whole numbers up to this. Their products and sums are then exact in float32, so that
# no result depends on the order in which a library adds.
SCALE = 127

Vectors = NDArray[np.int8]


class TermVectors(NamedTuple):
    rows: dict[str, int]  # by term; a phrase is its terms with spaces between them
    vectors: Vectors
    rarities: Vectors  # in repositories at large, so that a passage's vector depends on no other

    @classmethod
    def read(cls, folder: Path) -> "TermVectors":
        terms = (folder / "terms.txt").read_text("utf-8").splitlines()
        table = np.asarray(np.load(folder / "vectors.npy", mmap_mode="r"))
        return cls(dict(zip(terms, range(len(terms)), strict=True)), table[:, 1:], table[:, 0])

    def write(self, folder: Path) -> None:
        (folder / "terms.txt").write_text("".join(f"{term}\n" for term in self.rows), "utf-8")
        np.save(folder / "vectors.npy", np.column_stack([self.rarities, self.vectors]))

    def find(self, terms: Sequence[str]) -> NDArray[np.intp]:
        """Each term's row, or -1."""
        return np.array([self.rows.get(term, -1) for term in terms], np.intp)


@cache
def term_vectors() -> TermVectors:
    return TermVectors.read(FOLDER)


def directions(vectors: NDArray[np.floating]) -> Vectors:
    """Along the last axis, each at one length. A vector of zeros stays so."""
    exact = vectors.astype(np.float64)
    lengths = np.sqrt(np.einsum("...i,...i", exact, exact))
    exact *= SCALE / np.maximum(lengths, 1e-9)[..., None]
    return np.rint(exact, out=exact).astype(np.int8)

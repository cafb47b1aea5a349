"""Fitted weights of named features, as the files of data/weights hold them.

A file starts with a comment that says how it was made. Then each line has a feature, a tab, and
pairs of a label and a weight, such as `FIND_DOCS +1.4`. A weight that is left out is zero.
"""

from collections.abc import Iterator, Mapping, Sequence, Set
from functools import cache
from math import exp, fsum
from pathlib import Path
from typing import Self

from opora.data import DATA
from opora.layers.core.errors import InputError

BUNDLED = DATA / "weights"
# The one label of a model that gives a single score.
ANY = "any"

Features = Mapping[str, float]


class Weights:
    def __init__(self, labels: Sequence[str], text: str = "") -> None:
        self.labels, self.text = labels, text
        lines = (line.partition("\t") for line in text.splitlines() if line[:1] not in "#")
        self._lines = {feature: pairs for feature, _, pairs in lines}
        # One question needs a few dozen lines of some thousands.
        self.row = cache(self._parse)

    @classmethod
    def load(cls, name: str, labels: Sequence[str] = (ANY,), folder: Path | None = None) -> Self:
        """From the folder, if it has a file of this name; else as bundled."""
        if folder and not folder.is_dir():
            raise InputError(
                "no such folder of weights", "Name one that `opora tune` wrote.", folder
            )
        if not (folder and (file := folder / f"{name}.tsv").exists()):
            return cls(labels, (BUNDLED / f"{name}.tsv").read_text("utf-8"))
        try:
            weights = cls(labels, file.read_text("utf-8-sig"))
            for feature in weights.features:
                weights.row(feature)
        except ValueError:
            raise InputError("not a file of weights", "Run `opora tune` again.", file) from None
        return weights

    @classmethod
    def of(
        cls, labels: Sequence[str], rows: Mapping[str, Sequence[float]], decimals: int = 3
    ) -> Self:
        def lines() -> Iterator[str]:
            for feature, row in sorted(rows.items()):
                pairs = zip(labels, row, strict=True)
                if kept := [f"{name} {w:+.{decimals}f}" for name, w in pairs if round(w, decimals)]:
                    yield f"{feature}\t{' '.join(kept)}\n"

        return cls(labels, "".join(lines()))

    def write(self, file: Path, origin: str) -> None:
        file.write_text(f"# {origin}\n{self.text}", "utf-8")

    @property
    def features(self) -> Set[str]:
        return self._lines.keys()

    def totals(self, features: Set[str]) -> list[float]:
        """What the features add to each label. Exact sums, so that a set's order cannot matter."""
        rows = map(self.row, self._lines.keys() & features)
        return list(map(fsum, zip((0.0,) * len(self.labels), *rows, strict=True)))

    def chances(self, features: Set[str]) -> list[float]:
        """Of each label, given that exactly one of them holds."""
        totals = self.totals(features)
        highest = max(totals)
        odds = [exp(total - highest) for total in totals]
        whole = sum(odds)
        return [each / whole for each in odds]

    def score(self, features: Features) -> float:
        """For the first label."""
        known = self._lines
        return sum([self.row(name)[0] * value for name, value in features.items() if name in known])

    def strongest(self, features: Set[str], label: str, over: str) -> list[tuple[float, str]]:
        """The features that favour one label over another, and by how much, strongest first."""
        own, other = self.labels.index(label), self.labels.index(over)
        rows = {feature: self.row(feature) for feature in self._lines.keys() & features}
        leads = [(round(row[own] - row[other], 3), feature) for feature, row in rows.items()]
        return sorted((lead for lead in leads if lead[0] > 0), reverse=True)

    def _parse(self, feature: str) -> tuple[float, ...]:
        parts = self._lines.get(feature, "").split()
        given = dict(zip(parts[::2], parts[1::2], strict=True))
        return tuple([float(given.get(label, 0)) for label in self.labels])


def chance(log_odds: float) -> float:
    return 1 / (1 + exp(-max(log_odds, -50)))

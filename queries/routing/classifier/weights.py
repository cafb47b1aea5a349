"""How far each feature of a question leans towards each label.

A file has a line for each feature: the feature, a tab, and pairs such as `FIND_DOCS +1.4`.
"""

from collections.abc import Iterator, Mapping, Sequence, Set
from functools import cache, cached_property
from pathlib import Path

from opora.data import DATA

HEADER = (
    "# Written by `python -m opora.queries.routing.classifier` from data/examples. Do not edit."
)


class Weights:
    def __init__(self, name: str, labels: Sequence[str]) -> None:
        self.path: Path = DATA / "weights" / f"{name}.tsv"
        self.labels = labels
        self._nothing = (0.0,) * len(labels)
        # One question needs a few dozen lines of some thousands.
        self._weights = cache(self._parse)

    def totals(self, features: Set[str]) -> list[float]:
        """What the features add to each label, in tenths so that their order does not matter."""
        rows = map(self._weights, self._lines.keys() & features)
        return [total / 10 for total in map(sum, zip(self._nothing, *rows, strict=True))]

    def strongest(self, features: Set[str], label: str, over: str) -> list[tuple[float, str]]:
        """The features that favour one label over another, and by how much, strongest first."""
        own, other = self.labels.index(label), self.labels.index(over)
        rows = {feature: self._weights(feature) for feature in self._lines.keys() & features}
        leads = [((row[own] - row[other]) / 10, feature) for feature, row in rows.items()]
        return sorted((lead for lead in leads if lead[0] > 0), reverse=True)

    def write(self, weights: Mapping[str, Sequence[float]]) -> None:
        self.path.write_text("\n".join((HEADER, *self._format(weights), "")), "utf-8")

    def _format(self, weights: Mapping[str, Sequence[float]]) -> Iterator[str]:
        for feature, row in sorted(weights.items()):
            pairs = zip(self.labels, row, strict=True)
            if kept := [f"{label} {weight:+.1f}" for label, weight in pairs if round(weight, 1)]:
                yield f"{feature}\t{' '.join(kept)}"

    @cached_property
    def _lines(self) -> dict[str, str]:
        return dict(line.split("\t") for line in self.path.read_text("utf-8").splitlines()[1:])

    def _parse(self, feature: str) -> tuple[int, ...]:
        parts = self._lines[feature].split()
        given = dict(zip(parts[::2], parts[1::2], strict=True))
        return tuple([round(10 * float(given.get(label, 0))) for label in self.labels])

"""The parts of a monorepo for which layers can be derived apart.

A large folder with a manifest of its own is a subproject if no resolved name leads into it or out
of it. Folders that names join are one subproject, and all other files are another. This follows
from the rows alone, so a clean build divides a repository as an incremental one does.
"""

from bisect import bisect_left
from collections.abc import Iterable
from pathlib import Path

from opora.layers.build.manifest import Build, Shard, Subproject
from opora.layers.build.registry import C1, C2
from opora.layers.build.staged import StagedTables, rows_of
from opora.layers.core.ids import digest
from opora.layers.core.reads import among, distinct, is_null, read

# Of parsed files. Smaller folders would save less than another job costs.
LEAST_FILES = 500
_MANIFESTS = (
    *("/pyproject.toml", "/setup.py", "/package.json", "/go.mod", "/Cargo.toml", "/composer.json"),
    *("/pom.xml", "/build.gradle", "/build.gradle.kts", "/Gemfile", ".sln"),
)
_ELSEWHERE = ""  # stands for the files outside every large folder


def find_subprojects(
    folder: Path, build: Build, known: dict[str, list[str]]
) -> tuple[list[Subproject], dict[str, list[str]]]:
    """Also returns the folders that each piece reaches, as the next build's `known`."""
    if not (large := build.large_folders):
        return [Subproject()], {}
    pieces = {name: Subproject((name,), is_inside=True) for name in large}
    pieces[_ELSEWHERE] = Subproject(tuple(large))
    groups = {name: {name} for name in pieces}
    reach = {}
    for name, piece in pieces.items():
        key = digest(name, *large, *(shard.linked for shard in shards_of(piece, build.shards)))
        reach[key] = known[key] if key in known else _reached(folder, build, piece, pieces)
        joined = groups[name].union(*(groups[other] for other in reach[key]))
        groups.update(dict.fromkeys(joined, joined))
    apart = sorted({tuple(sorted(group)) for group in groups.values() if _ELSEWHERE not in group})
    rest = Subproject(tuple(name for group in apart for name in group))
    return [*(Subproject(group, is_inside=True) for group in apart), rest], reach


def shards_of(subproject: Subproject, shards: list[Shard]) -> list[Shard]:
    """Those that hold some of its files; failing that one, for the sake of its columns."""
    if not subproject.folders:
        return shards

    # Files are in order, so a folder that has a shard's first and last has them all.
    def overlaps(shard: Shard) -> bool:
        first, last = next(iter(shard.files), ""), next(reversed(shard.files), "")
        if not subproject.is_inside:
            return not any(first.startswith(f) and last.startswith(f) for f in subproject.folders)
        return any(first < _past(f) and f <= last for f in subproject.folders)

    return list(filter(overlaps, shards)) or shards[:1]


def shard_folders(folder: Path, shards: Iterable[Shard]) -> list[Path]:
    return [folder / name for shard in shards for name in (shard.extracted, shard.linked) if name]


def _past(folder: str) -> str:
    """Sorts after every path in a folder, and before any other that does."""
    return folder.removesuffix("/") + "0"


def find_large_folders(shards: list[Shard]) -> list[str]:
    """Those of a monorepo's projects. One alone makes no monorepo, and is not listed."""
    parsed = [p for shard in shards for p, state in shard.files.items() if state.language]
    if len(parsed) < 2 * LEAST_FILES:
        return []
    manifests = (p for shard in shards for p in shard.files if p.endswith(_MANIFESTS))
    large: list[str] = []
    for name in sorted({path[: path.rfind("/") + 1] for path in manifests} - {""}):
        files = bisect_left(parsed, _past(name)) - bisect_left(parsed, name)
        if files >= LEAST_FILES and not name.startswith(tuple(large)):
            large.append(name)
    return large if len(large) > 1 else []


def _reached(
    folder: Path, build: Build, piece: Subproject, pieces: dict[str, Subproject]
) -> list[str]:
    """The other pieces that define what this one uses. A link by shape is a guess, and no tie."""
    own = StagedTables(shard_folders(folder, shards_of(piece, build.shards)), rows_of(piece))
    is_tie = ~is_null("target_id") & ~among("resolved_by", ["shape"])
    targets = distinct(own, C2, "target_id", is_tie)
    outside = targets.filter(~targets.is_in(read(own, C1, "symbol_id")["symbol_id"].implode()))
    if outside.is_empty():
        return []
    everything = StagedTables(shard_folders(folder, build.shards))
    paths = set(read(everything, C1, "path", where=among("symbol_id", outside))["path"])
    return [name for name, other in pieces.items() if any(map(other.has, paths))]

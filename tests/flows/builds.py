"""Looking into builds, and standing in for later releases."""

from contextlib import contextmanager
from unittest.mock import patch

from msgspec.structs import replace

from opora.layers.build.manifest import LATEST, read_build
from opora.layers.build.registry import current_versions


@contextmanager
def upgraded(releases):
    """As if the code of some stages or derived layers had changed, each so many times."""

    def versions(*settings):
        now = current_versions(*settings)
        stages = {
            stage: f"{getattr(now, stage)}{releases.get(stage, 0)}{releases.get('facts', 0)}"
            for stage in ("facts", "extracted", "terms", "linked")
        }
        derived = {name: f"{each}{releases.get(name, 0)}" for name, each in now.derived.items()}
        return replace(now, **stages, derived=derived)

    with (
        patch("opora.layers.build.planning.installation", lambda: str(sorted(releases.items()))),
        patch("opora.layers.build.planning.current_versions", versions),
    ):
        yield


def latest(opora):
    (file,) = opora.work.glob(f"builds/*/{LATEST}")
    return read_build(file)


def remade(opora, index):
    """Index again, and return the kinds of folder that were written: "linked", a layer's name..."""
    before = set(latest(opora).input_folders())
    index()
    return {name.partition("-")[0] for name in set(latest(opora).input_folders()) - before}

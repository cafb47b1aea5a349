"""Versions taken from the code itself, so that no change to it can leave a stale cache behind."""

from functools import cache
from pathlib import Path

from opora.data import DATA
from opora.layers.core.ids import digest, digest_bytes

LAYERS = Path(__file__).parent.parent


@cache
def code_version(*folders: Path) -> str:
    files = [
        (file.relative_to(folder).as_posix(), digest_bytes(file.read_bytes()))
        for folder in folders
        for file in folder.rglob("*.*")
        if file.suffix != ".pyc" and file.is_file()
    ]
    return digest(*sorted(files))


@cache
def extractor_version() -> str:
    """Covers all that decides a layer's rows: our code, its vocabularies and the grammars."""
    import tree_sitter

    # Reading these names is a hundred times quicker than asking importlib.metadata.
    installed = Path(tree_sitter.__file__).parent.parent.glob("tree_sitter*.dist-info")
    grammars = sorted(folder.name for folder in installed)
    # The layers keep their vocabularies at the top of data/; its folders serve the questions.
    vocabularies = [digest_bytes(file.read_bytes()) for file in sorted(DATA.glob("*.t*"))]
    return digest(code_version(LAYERS), *vocabularies, *grammars)

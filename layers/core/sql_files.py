"""SQL lives in .sql files; values reach it only as parameters."""

import glob
from collections.abc import Iterable
from pathlib import Path


class SqlFolder:
    """The statements in the `sql` folder beside a module."""

    def __init__(self, module_file: str) -> None:
        self.folder = Path(module_file).with_name("sql")

    def __call__(self, name: str, **identifiers: str) -> str:
        """Read a statement, filling each `{placeholder}` with a name of our own making."""
        text = (self.folder / f"{name}.sql").read_text("utf-8")
        return text.format(**identifiers) if identifiers else text

    def read_all(self, subfolder: str) -> dict[str, str]:
        files = sorted((self.folder / subfolder).glob("*.sql"))
        return {file.stem: file.read_text("utf-8") for file in files}


def quoted(text: object) -> str:
    """A string literal, for the few statements (ATTACH, SET) that take no parameters."""
    return "'" + str(text).replace("'", "''") + "'"


def file_list(files: Iterable[Path]) -> list[str]:
    """Paths for read_parquet, which would take a bracket in a folder's name for a pattern."""
    return [glob.escape(str(file)) for file in files]

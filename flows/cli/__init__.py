"""The `opora` command. `main.py` lists the commands, and `commands/` has a module for each."""

import sys
from importlib.util import find_spec

from opora.flows.cli.main import program

__all__ = ["program"]

# Before any command is imported: they all need POSIX's file locks.
if sys.platform == "win32" or find_spec("fcntl") is None:
    sys.exit(
        "opora: native Windows is not supported.\n"
        "Install WSL (`wsl --install`), then install and run Opora inside it."
    )

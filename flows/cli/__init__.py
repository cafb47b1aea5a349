"""The `opora` command. `main.py` lists the commands, and `commands/` has a module for each."""

from opora.flows.cli.main import program

__all__ = ["program"]

"""The sample repository and log, vocabularies, default agents and prompts."""

from pathlib import Path

DATA = Path(__file__).parent

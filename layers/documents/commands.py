"""Shell commands in a document's examples."""

import re
from typing import NamedTuple

from opora.layers.documents.outline import Block
from opora.layers.documents.vocabulary import words

_PROMPT = re.compile(r"(?:\([\w.-]+\) ?)?(?:[\w@:~/.-]*\$|%|PS>) +(?=\S)")
_PROGRAM = re.compile(r"(?:[A-Z_]+=\S+ +)*(\./\S+|[\w.-]+)( +[^\s=:(])?")


class Command(NamedTuple):
    line: int
    text: str
    comment: str  # the one just above it


def is_command(text: str) -> bool:
    """Whether text with no prompt reads as a command: a known program, with an argument."""
    match = _PROGRAM.match(text)
    if not match:
        return False
    program, argument = match.groups()
    return program.startswith("./") or (bool(argument) and program in words("shell.programs"))


def commands_in(code: Block) -> list[Command]:
    """The commands of a code block, without prompts or output."""
    is_shell = code.label in words("shell.languages")
    if not is_shell and code.label not in ("", "text", "none", "txt"):
        return []
    lines = [line.strip() for line in code.text.split("\n")]
    has_prompts = "$ " in code.text and any(map(_PROMPT.match, lines))
    first = next((line for line in lines if line and not line.startswith("#")), "")
    is_script = is_shell and code.label not in words("shell.sessions")
    if not (has_prompts or is_script or is_command(first)) or lines[0].startswith("#!"):
        return []
    commands: list[Command] = []
    comment = ""
    for line, text in enumerate(lines, code.line):
        prompt = _PROMPT.match(text)
        if commands and commands[-1].text.endswith("\\"):
            commands[-1] = commands[-1]._replace(text=f"{commands[-1].text[:-1].rstrip()} {text}")
        elif text.startswith("#"):
            comment = text.lstrip("# ")
        elif prompt or (text and not has_prompts and (is_script or is_command(text))):
            commands.append(Command(line, text[prompt.end() if prompt else 0 :], comment))
            comment = ""
    return commands

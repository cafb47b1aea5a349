"""Shell commands in a document's examples."""

import re
from typing import NamedTuple

from opora.layers.documents.outline import Block
from opora.layers.documents.vocabulary import words

_PROMPT = re.compile(r"(?:\([\w.-]+\) ?)?(?:[\w@:~/.-]*\$|%|PS>) +(?=\S)")
_PROGRAM = re.compile(r"(?:[A-Z_]+=\S+ +)*(\./\S+|[\w.-]+)( +[^\s=:(])?")
_PROGRAM_AND_WORDS = re.compile(r"([a-z][\w.-]+) (?:-{1,2})?[\w./][\w./:=-]*(?: [^=\s].*)?")
# Output is often pasted into a shell block, but it seldom starts as a command does.
_SCRIPT_LINE = re.compile(r"[a-z./~$]\S*(?<!:)(?: |$)|[A-Z_]+=")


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


def is_inline_command(text: str) -> bool:
    """In a step or a list of commands, any program will do: most projects run their own."""
    words_alone = _PROGRAM_AND_WORDS.fullmatch(text)
    return is_command(text) or bool(words_alone and words_alone[1] not in words("shell.keywords"))


def commands_in(code: Block) -> list[Command]:
    """The commands of a code block, without prompts or output."""
    is_shell = code.label in words("shell.languages")
    if not is_shell and code.label not in ("", "text", "none", "txt"):
        return []
    lines = [line.strip() for line in code.text.split("\n")]
    has_prompts = "$ " in code.text and any(map(_PROMPT.match, lines))
    first = next((line for line in lines if line and not line.startswith("#")), "")
    is_script = is_shell and code.label not in words("shell.sessions") and _SCRIPT_LINE.match(first)
    if not (has_prompts or is_script or is_command(first)) or lines[0].startswith("#!"):
        return []
    is_typed = _SCRIPT_LINE.match if is_script else is_command
    commands: list[Command] = []
    comment = ""
    for line, text in enumerate(lines, code.line):
        prompt = _PROMPT.match(text)
        if commands and commands[-1].text.endswith("\\"):
            commands[-1] = commands[-1]._replace(text=f"{commands[-1].text[:-1].rstrip()} {text}")
        elif text.startswith("#"):
            comment = text.lstrip("# ")
        elif prompt or (not has_prompts and is_typed(text)):
            commands.append(Command(line, text[prompt.end() if prompt else 0 :], comment))
            comment = ""
    return commands

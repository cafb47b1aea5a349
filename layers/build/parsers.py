"""Parsing in a child process, so that a grammar that crashes or never ends costs one file.

Each thread that parses borrows a child, and waits for it: no more cores are busy than without.
"""

import atexit
import os
import resource
import signal
import subprocess
import sys
from contextlib import suppress
from typing import IO

import msgspec

from opora.layers.core.errors import OporaError

_LENGTH_BYTES = 8
# The parser itself stops at the limit. This is for whatever does not look at the clock.
_GRACE_S = 1.0


class ParserError(Exception):
    """The parser failed on one file."""


def parse(text: str, language: str, time_limit_s: float) -> bytes:
    """The text's facts, encoded."""
    parser = _borrow()
    try:
        facts, failure = parser.ask(text, language, time_limit_s)
    except EOFError:
        ending = parser.stop()
        if ending != signal.SIGPROF.name:
            raise ParserError(f"the parser ended with {ending}") from None
        from opora.layers.syntax.extract import too_slow
        from opora.layers.syntax.facts import encode_facts, pack_facts

        return encode_facts(pack_facts(language, [], too_slow(time_limit_s)))
    except BaseException:
        parser.stop()
        raise
    _idle.append(parser)
    if failure:
        raise ParserError(failure)
    return facts


def start_parser() -> None:
    """Have a child get ready while the caller goes on."""
    if not _idle:
        _idle.append(_Parser())


class _Parser:
    def __init__(self) -> None:
        # -P, or a module in the current folder, which may be an indexed repository, could be run.
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(_search_path())},
            process_group=0,  # Ctrl-C is for the parent, whose end closes the pipe
        )
        self._is_ready = False

    def ask(self, text: str, language: str, time_limit_s: float) -> tuple[bytes, str]:
        assert self.process.stdin and self.process.stdout
        if not self._is_ready:
            try:
                self._is_ready = bool(_receive(self.process.stdout))
            except EOFError:
                raise OporaError("the parser does not start", "Reinstall Opora.") from None
        with suppress(BrokenPipeError):
            _send(self.process.stdin, (text, language, time_limit_s))
        return msgspec.msgpack.decode(_receive(self.process.stdout), type=tuple[bytes, str])

    def stop(self) -> str:
        """Returns how the process ended."""
        self.process.kill()
        with suppress(OSError), self.process:
            pass
        code = self.process.wait()
        return signal.Signals(-code).name if code < 0 else f"exit code {code}"


_idle: list[_Parser] = []


def _borrow() -> _Parser:
    with suppress(IndexError):
        while (parser := _idle.pop()).process.poll() is not None:
            parser.stop()
        return parser
    return _Parser()


@atexit.register
def stop_parsers() -> None:
    while _idle:
        _idle.pop().stop()


def _search_path() -> list[str]:
    """The folder that holds `opora`, where it is not an installed package, and the user's own."""
    home = os.path.normpath(f"{__file__}/../../../..")
    return [*filter(None, [os.environ.get("PYTHONPATH")]), *{home} & set(sys.path)]


def _send(pipe: IO[bytes], message: object) -> None:
    encoded = msgspec.msgpack.encode(message)
    pipe.write(len(encoded).to_bytes(_LENGTH_BYTES, "little") + encoded)
    pipe.flush()


def _receive(pipe: IO[bytes]) -> bytes:
    length = int.from_bytes(pipe.read(_LENGTH_BYTES), "little")
    if not length or len(encoded := pipe.read(length)) < length:
        raise EOFError
    return encoded


def _serve() -> None:
    import gc

    gc.disable()  # parsing leaves no cycles
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # a grammar may print
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    from opora.layers.syntax.extract import extract
    from opora.layers.syntax.facts import encode_facts
    from opora.layers.syntax.registry import languages

    _send(replies, len(languages()))
    while True:
        text, language, time_limit_s = msgspec.msgpack.decode(_receive(sys.stdin.buffer))
        signal.setitimer(signal.ITIMER_PROF, time_limit_s + _GRACE_S)
        try:
            reply = encode_facts(extract(text, language, time_limit_s)), ""
        except Exception as error:
            reply = b"", f"{type(error).__name__}: {error}"
        signal.setitimer(signal.ITIMER_PROF, 0)
        _send(replies, reply)


if __name__ == "__main__":
    with suppress(EOFError, BrokenPipeError):
        _serve()
    os._exit(0)

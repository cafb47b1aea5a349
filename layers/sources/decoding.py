"""From a file's bytes to its text, whatever wrote them."""

import codecs
import re
from contextlib import suppress

from opora.layers.sources.code_pages import guess_code_page

# UTF-32 comes first: its little-endian mark begins with that of UTF-16.
BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
# As far as git looks for a zero byte before it calls a file text.
_SAMPLE_BYTES = 8_000
_CONTROL = re.compile("[\0-\x08\x0e-\x19\x1c-\x1f]")
# A Python coding cookie, an XML declaration, or the charset of a page or a catalog.
_DECLARATION = re.compile(
    rb"""(?:^[ \t]*\#.*?coding[:=]|<\?xml.*?encoding=|(?:<meta|"Content-Type:).*?charset=)"""
    rb"""[ \t"']*([-\w.]+)""",
    re.MULTILINE,
)


def decode(data: bytes) -> str | None:
    """The text, with line feeds for line ends and no byte order mark; None if it is binary."""
    text = _decode(data)
    if text is None:
        return None
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text.replace("\0", " ")


def storable(name: str) -> str:
    """A name from the file system or from git, its bytes that are not UTF-8 as \\xff."""
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")


def _decode(data: bytes) -> str | None:
    for mark, encoding in BYTE_ORDER_MARKS.items():
        if data.startswith(mark):
            return _unless_binary(data.decode(encoding, "replace"))
    if data.find(0, 0, _SAMPLE_BYTES) >= 0:
        return _unmarked_utf16(data)
    data = data.removeprefix(codecs.BOM_UTF8)
    # Valid UTF-8 is hardly ever an accident, while a declaration often outlives a conversion.
    with suppress(UnicodeDecodeError):
        return data.decode()
    if _unless_binary(data[:_SAMPLE_BYTES].decode("latin-1")) is None:
        return None
    return (
        _as_declared(data) or _damaged_utf8(data) or data.decode(guess_code_page(data), "replace")
    )


def _unless_binary(text: str) -> str | None:
    sample = text[:_SAMPLE_BYTES]
    return None if len(_CONTROL.findall(sample)) > len(sample) / 50 else text


def _unmarked_utf16(data: bytes) -> str | None:
    sample = data[:_SAMPLE_BYTES]

    def familiar(high_bytes: bytes) -> int:
        return high_bytes.count(0) + high_bytes.count(4)  # the Latin and Cyrillic blocks

    little, big = familiar(sample[1::2]), familiar(sample[::2])
    if len(data) % 2 or max(little, big) < len(sample) / 4:
        return None
    return _unless_binary(data.decode("utf-16-le" if little >= big else "utf-16-be", "replace"))


def _as_declared(data: bytes) -> str | None:
    if declaration := _DECLARATION.search(data, 0, 1_000):
        with suppress(LookupError, ValueError):
            encoding = codecs.lookup(declaration[1].decode()).name
            # What reads as ASCII is not UTF-16, and escapes would add lines that the file lacks.
            if not encoding.startswith("utf") and "escape" not in encoding:
                return data.decode(encoding)
    return None


def _damaged_utf8(data: bytes) -> str | None:
    text = data.decode(errors="replace")
    damaged = text.count("\ufffd")
    sound = len(text) - len(text.encode("ascii", "ignore")) - damaged
    # By chance, a good part of any East Asian code page is valid UTF-8.
    return text if sound > 2 * damaged else None

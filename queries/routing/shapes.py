"""Tells paths, URLs and names in code from prose by the way they are written."""

import re

from opora.queries.text.lexicon import Lexicon

_IDENTIFIER = r"(?:[^\W\d]|\$)[\w$]*"
_QUALIFIED = re.compile(rf"{_IDENTIFIER}(?:(?:\.|::|#|->){_IDENTIFIER})*")
_SEPARATOR = re.compile(r"::|#|->")
_UPPER, _LOWER = "A-ZА-ЯЁ", "a-zа-яё"
# getUser, UserCart, HTTPAdapter and ПолучитьЦену, but not OAuth, URLs or IPv6.
_HUMP = re.compile(
    rf"[{_LOWER}]\d*[{_UPPER}]|[{_UPPER}]{{2}}\d*[{_UPPER}][{_LOWER}]{{2}}|^I[A-Z][a-z]{{3}}"
)
# NaN, KiB, NumPy, RocksDB: written with humps, but more often prose than code.
_BRAND = re.compile(r"\w{1,3}|[A-Z][a-z]+(?:Py|DB|JS|QL|SQL|AI|ML|OS|TV|CI|Hub|Lab)")
_LINE = re.compile(r"(?::|#L)(\d{1,9})(?:[-:]L?\d+)?$")
# 1C ignores case, so its names come without humps too: an infinitive with its object joined on.
_VERB_AND_OBJECT = re.compile(r"(?:[а-яё]{3,}[аеиоуыя]ть|найти)(?!с[яь]$|сот$)[а-яё]{3,}")
_DEEP_PATH = re.compile(r"[a-z_][a-z\d_-]+(?:/[a-z_][a-z\d_-]+){2,}")
_SLASHES = re.compile(r"[\\/]+")
_ROOT = re.compile(r"^(?:[A-Za-z]:|~)(?=/)|^(?:\.\.?/)+")
_INSTALLED = re.compile(r".*/(?:site-packages|dist-packages|node_modules)/")
_WEB_ADDRESS = re.compile(r"(?:https?://[^/]+|localhost(?::\d+)?|\d+(?:\.\d+){3}:\d+)(/[^?#]*)?")
_HOSTED_FILE = re.compile(r"https?://.+?/blob/[^/]+/(.+)")
# A server hands these out under their own names, so "/openapi.json" is more likely a URL.
_SERVED = {"json", "xml", "txt", "html", "ico", "csv", "rss"}
_LONG_NAME = 12


def as_name(text: str) -> str | None:
    """The dotted form of a possibly qualified identifier."""
    return _SEPARATOR.sub(".", text) if _QUALIFIED.fullmatch(text) else None


def is_abbreviation(text: str) -> bool:
    """Like "e.g" or "т.е"."""
    return "." in text and all(len(part) == 1 for part in text.split("."))


def looks_like_code(name: str, lexicon: Lexicon) -> bool:
    if is_abbreviation(name) or lexicon.has(name.lower(), "PRODUCT"):
        return False
    if "." in name:
        is_site = lexicon.has(name.rpartition(".")[2], "TOP_LEVEL_DOMAIN") and name.islower()
        # In Cyrillic this may be two sentences with no space between them.
        is_code = name.isascii() or name[0].isupper() or "_" in name or _ends_in_long_name(name)
        return not is_site and is_code
    if "_" in name:
        return bool(name.strip("_"))
    if not name.isascii() and _VERB_AND_OBJECT.fullmatch(name.lower()):
        return True
    return bool(_HUMP.search(name)) and not _BRAND.fullmatch(name)


def _ends_in_long_name(dotted: str) -> bool:
    last = dotted.rpartition(".")[2]
    return last.islower() and (len(last) >= _LONG_NAME or bool(_VERB_AND_OBJECT.fullmatch(last)))


def split_line(text: str) -> tuple[str, int | None]:
    """Parts "app.py:40" into the path and the line."""
    line = _LINE.search(text)
    return (text[: line.start()], int(line[1]) or None) if line else (text, None)


def tidy_path(text: str) -> str:
    """Forward slashes, and nothing of the way to where a package was installed."""
    path = _SLASHES.sub("/", text.removeprefix("file://"))
    if installed := _INSTALLED.match(path):
        return path[installed.end() :]
    return _ROOT.sub("", path)


def as_url(text: str, lexicon: Lexicon) -> str | None:
    if address := _WEB_ADDRESS.match(text):
        return None if _HOSTED_FILE.match(text) else address[1] or "/"
    if not text.startswith("/") or text.startswith("//") or "\\" in text:
        return None
    route = re.split(r"[?#]", text)[0]
    extension = _extension(split_line(route)[0], lexicon)
    on_disk = lexicon.has(route.split("/")[1].lower(), "SYSTEM_FOLDER") and route.count("/") > 2
    return None if on_disk or (extension and extension not in _SERVED) else route


def as_path(text: str, lexicon: Lexicon, expected: bool) -> str | None:
    """`expected` says that the words around it promise a path, so that "a/b" is not "a or b"."""
    hosted = _HOSTED_FILE.match(text)
    path = tidy_path(hosted[1] if hosted else text)
    *folders, name = path.split("/")
    if not any(map(str.isalnum, path)) or (not folders and lexicon.has(name.lower(), "PRODUCT")):
        return None
    if _extension(name, lexicon) or is_known_file(name, lexicon):
        return path
    if not folders:
        return None
    rooted = path != text or not name or not folders[0] or lexicon.has(folders[0], "FOLDER_NAME")
    return path.rstrip("/") if rooted or expected or _is_deep_path(path, lexicon) else None


def _is_deep_path(path: str, lexicon: Lexicon) -> bool:
    """Like "shop/billing/refunds", but not a choice of familiar words like "get/put/delete"."""
    if not _DEEP_PATH.fullmatch(path):
        return False
    parts = path.split("/")
    return not all(map(lexicon.marks, parts)) or any(lexicon.has(p, "FOLDER_NAME") for p in parts)


def as_file(text: str, lexicon: Lexicon) -> str | None:
    """A path that its extension vouches for, spaces and all."""
    return tidy_path(text) if _extension(text, lexicon) else None


def _extension(name: str, lexicon: Lexicon) -> str | None:
    stem, dot, extension = name.rpartition(".")
    if not dot or not stem.strip("*") or not lexicon.has(extension.lower(), "EXTENSION"):
        return None
    # `response.json` is code, while `response.py` is a file.
    is_attribute = lexicon.has(stem.lower(), "RECEIVER") and lexicon.has(extension, "ATTRIBUTE")
    return None if is_attribute else extension.lower()


def is_known_file(name: str, lexicon: Lexicon) -> bool:
    if name.startswith(".") and name[1:2].isalpha() and name.islower():
        return lexicon.has(name, "FILE_NAME") or name.endswith(("rc", "ignore")) or "." in name[1:]
    base = name.partition(".")[0]
    # "LICENSE" is a file and "license" a word, so such entries count only in capitals.
    shouted = base.isupper() and base == name and lexicon.has(base.lower(), "CAPITAL_FILE_NAME")
    return (
        shouted or lexicon.has(base.lower(), "FILE_NAME") or lexicon.has(name.lower(), "FILE_NAME")
    )

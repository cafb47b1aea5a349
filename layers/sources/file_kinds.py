"""Telling, by name or by content, the files that are not a project's own readable source."""

import re

from opora.layers.sources import reasons

# Deeper folders come from a runaway script, and soon pass the system's limit on a path.
MAX_FOLDER_DEPTH = 200


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


DEPENDENCY_FOLDERS = _words("node_modules bower_components site-packages .venv .tox .nox .eggs")
# A virtual environment can have any name, but holds one of these.
ENVIRONMENT_MARKERS = _words("pyvenv.cfg conda-meta")

# These come and go while the project stays the same, so they must not count as a change.
_LITTER = _words(
    ".git .hg .svn .bzr __pycache__ .mypy_cache .pytest_cache .ruff_cache .hypothesis"
    " .ipynb_checkpoints .DS_Store"
)
_WAREHOUSE_FILE = re.compile(r"\.duckdb(?:$|\.(?:wal|work|tmp|lock|new)\b)")

_BINARY_SUFFIXES = _words(
    "7z a avi avif bin bmp bz2 cf cfe class db dbf deb dll dmg doc docx dylib eot epf erf exe flac"
    " gif gz ico iso jar jpeg jpg mkv mo mov mp3 mp4 npy npz o odt ogg onnx otf parquet pdf pickle"
    " pkl png ppt pptx psd pt pyc pyd pyo rar rpm safetensors so sqlite sqlite3 svg tar tgz tif"
    " tiff ttf war wasm wav webm webp whl woff woff2 xls xlsx xz zip zst"
)
_SECRET_SUFFIXES = _words("env jks kdbx key keystore p12 p8 pem pfx ppk tfstate")
_SECRET_NAMES = _words(
    ".envrc .git-credentials .htpasswd .netrc _netrc .npmrc .pgpass .pypirc credentials.json"
    " id_dsa id_ecdsa id_ed25519 id_rsa secrets.json secrets.toml secrets.yaml secrets.yml"
)
_TEMPLATE_WORDS = _words("defaults dist example sample template tmpl tpl")
_MINIFIED_ENDINGS = (".min.js", ".min.mjs", ".min.css", ".js.map", ".mjs.map", ".css.map")
_TRANSLATION_SUFFIXES = _words("arb po pot xlf xliff")
_LOCK_NAMES = _words(
    "go.sum npm-shrinkwrap.json package-lock.json packages.lock.json pnpm-lock.yaml pylock.toml"
)
_PROSE_SUFFIXES = _words("adoc markdown md mdx rst txt")
_WEB_SUFFIXES = _words("cjs css geojson htm html js json mjs xml")

# Mean line lengths that nobody types. Other files get more room: one long literal is common.
_MINIFIED_WEB_LINE = 500
_MINIFIED_LINE = 20_000
_HEADER_CHARS = 1_500
_GENERATED_HEADER = re.compile(
    r"^[ \t]*(?:#|//|/?\*|--|;|<!--|\"\"\")(?:"
    r"\W*(?:@generated\b|auto-generated(?:>| />))"
    r"|.*generated\b.*(?:\n.*){0,2}?\bdo not (?:edit|modify)"
    r"|.*\bdo not (?:edit|modify)\b.*generated\b)",
    re.MULTILINE,
)
_PRIVATE_KEY_FILE = re.compile(r"\s*(?:-----BEGIN [A-Z ]*PRIVATE KEY|PuTTY-User-Key-File)")
_LFS_POINTER = "version https://git-lfs.github.com/spec/"


def is_litter(name: str) -> bool:
    return name in _LITTER or (".duckdb" in name and _WAREHOUSE_FILE.search(name) is not None)


def skipped_by_name(name: str) -> str | None:
    name = name.lower()
    suffix = _suffix(name)
    if suffix in _BINARY_SUFFIXES:
        return reasons.BINARY
    if suffix in _SECRET_SUFFIXES or name in _SECRET_NAMES or name.startswith((".env.", ".env-")):
        is_template = not _TEMPLATE_WORDS.isdisjoint(re.split("[._-]", name))
        return None if is_template else reasons.SECRET_FILE
    return reasons.MINIFIED if name.endswith(_MINIFIED_ENDINGS) else None


def skipped_by_content(name: str, text: str) -> str | None:
    if _PRIVATE_KEY_FILE.match(text):
        return reasons.SECRET_FILE
    if text.startswith(_LFS_POINTER):
        return reasons.LFS_POINTER
    return reasons.MINIFIED if _is_minified(_suffix(name.lower()), text) else None


def left_unparsed(name: str, text: str) -> str | None:
    name = name.lower()
    suffix = _suffix(name)
    if suffix in _TRANSLATION_SUFFIXES:
        return reasons.TRANSLATIONS
    if suffix in ("lock", "lockfile") or name in _LOCK_NAMES:
        return reasons.LOCK_FILE
    # A generated manual still answers questions; generated code only crowds out the real code.
    header = "" if suffix in _PROSE_SUFFIXES else text[:_HEADER_CHARS].lower()
    if "generated" in header and _GENERATED_HEADER.search(header):
        return reasons.GENERATED
    return None


def _is_minified(suffix: str, text: str) -> bool:
    limit = _MINIFIED_WEB_LINE if suffix in _WEB_SUFFIXES else _MINIFIED_LINE
    if len(text) < 4 * limit or len(text) < limit * text.count("\n"):
        return False
    # Tools write notebooks and API descriptions on long lines, yet people ask about them.
    header = text[:_HEADER_CHARS]
    is_api = suffix == "json" and ('"openapi"' in header or '"swagger"' in header)
    return suffix != "ipynb" and not is_api


def _suffix(name: str) -> str:
    _, dot, suffix = name.rpartition(".")
    return suffix if dot else ""

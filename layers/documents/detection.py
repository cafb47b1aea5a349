"""Which files are documents, and in which format."""

import re
from pathlib import PurePosixPath

from opora.layers.core.source_file import SourceFile
from opora.layers.documents.vocabulary import pattern, words
from opora.layers.sources.pages import HTML_SUFFIXES, is_page_text

FORMATS = {
    ".adoc": "asciidoc",
    ".asciidoc": "asciidoc",
    ".docx": "docx",
    ".markdown": "markdown",
    ".md": "markdown",
    ".mdx": "mdx",
    ".rest": "rst",
    ".rst": "rst",
}
SAMPLE_CHARS = 20_000
MIN_PROSE_SHARE = 0.3

_OPENAPI_YAML = re.compile(r"""^["']?(?:openapi|swagger)["']? *: *["']?[23]\b""", re.MULTILINE)
_OPENAPI_JSON = re.compile(r'"(?:openapi|swagger)"\s*:\s*"[23]\.')
_RST = re.compile(
    r"^ *\.\. (?:[\w:-]+::|_[^:\n]+:)|:\w+:`[^`]|(?<!`)``[^`\n]+``|\w::\n\n +\S"
    r"|^\S.*\n([=~^*#-])\1{3,}$",
    re.MULTILINE,
)
_MARKDOWN = re.compile(r"^```|^#{2,6} \w.*\n\n|\A# \w.*\n\n|\]\([\w./#:-]+\)", re.MULTILINE)
_RUN_OF_WORDS = re.compile(r"(?:\b[^\W\d_]{1,20},? ){2}[^\W\d_]+")


def detect_format(source: SourceFile) -> str | None:
    """One of FORMATS' values, html, text or openapi; None for a file that is not a document."""
    path = PurePosixPath(source.path.lower())
    if path.suffix in FORMATS:
        return FORMATS[path.suffix]
    if path.name.endswith(HTML_SUFFIXES):
        return "html" if is_page_text(source.text) else None
    if path.suffix in (".yaml", ".yml", ".json"):
        return "openapi" if _is_openapi(source.text) else None
    if path.suffix in (".txt", ".text") or path.name in words("files.bare_names"):
        return _format_of_text(source)
    return None


def _is_openapi(text: str) -> bool:
    if "openapi" not in text and "swagger" not in text:
        return False
    if text.lstrip()[0] == "{":
        return bool(_OPENAPI_JSON.search(text)) and ('"paths"' in text or '"info"' in text)
    return bool(_OPENAPI_YAML.search(text))


def _format_of_text(source: SourceFile) -> str | None:
    sample = source.text[:SAMPLE_CHARS]
    is_expected = pattern("files.folders").search(source.path) or (
        PurePosixPath(source.path.lower()).stem in words("files.bare_names")
    )
    is_data = pattern("files.data").search(source.path)
    if is_data and not is_expected:
        return None
    # A page about templates or requirements has a data file's name, but a document's markup.
    if _RST.search(sample) and not sample.startswith("#"):
        return "rst"
    if is_data or (not is_expected and pattern("files.samples").search(source.path)):
        return None
    if _MARKDOWN.search(sample):
        return "markdown"
    lines = [line for line in sample.split("\n") if line.strip()]
    prose = sum(bool(_RUN_OF_WORDS.search(line)) for line in lines)
    reads_as_prose = prose >= max(MIN_PROSE_SHARE * len(lines), 1)
    return "text" if reads_as_prose or (is_expected and prose) else None

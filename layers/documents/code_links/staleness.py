"""Whether a missing name is gone. Many that the index lacks are alive, or were never ours."""

import re
import sys
from functools import cache, cached_property

import polars as pl

from opora.data import DATA
from opora.layers.documents.code_links.lookup import Missing, Suspect
from opora.layers.documents.code_links.namespace import Namespace
from opora.layers.documents.code_links.traces import without_traces
from opora.layers.documents.examples import DOC_EXAMPLES
from opora.layers.documents.mentions import DOC_MENTIONS, Mention
from opora.layers.documents.repository import Repository
from opora.layers.documents.sentences import sentences
from opora.layers.documents.vocabulary import pattern, words

_CODE_OR_ADDRESS = re.compile(r"`+[^`]*`+|\]\([^()]*\)")
_ITEM_OR_ROW = re.compile(r"\s*(?:[-*+|]|\d+[.)]) ")


def confirm_stale(
    suspects: list[Suspect], repository: Repository, namespace: Namespace
) -> list[Mention]:
    """The suspects that neither the documents nor the code can account for."""
    pages = _Pages(repository, namespace)
    ours = [suspect for suspect in suspects if pages.may_be_ours(*suspect)]
    gone = without_traces(ours, repository, namespace)
    return [mention for mention, missing in gone if pages.claims_it_exists(mention, missing)]


class _Pages:
    """What the documents themselves say about a name."""

    def __init__(self, repository: Repository, namespace: Namespace) -> None:
        self.repository, self.namespace = repository, namespace

    def may_be_ours(self, mention: Mention, missing: Missing) -> bool:
        if mention.kind == "route" or mention.markup == "auto":
            return not self._may_be_inherited(missing)
        return not self._is_someone_elses(mention, missing)

    def claims_it_exists(self, mention: Mention, missing: Missing) -> bool:
        if mention.markup in ("auto", "endpoint"):
            return True
        paragraph = self._paragraph(mention)
        if pattern("mentions.past").search(_CODE_OR_ADDRESS.sub("", paragraph)):
            return False
        return missing.is_certain or self._is_described_as_ours(mention, missing, paragraph)

    def _may_be_inherited(self, missing: Missing) -> bool:
        if missing.owner is None:
            return False
        lineage = self.namespace.lineage(missing.owner)
        has_known_base = any(c and c.symbol_id in self.namespace.with_known_base for c in lineage)
        is_known_member = has_known_base and pattern("mentions.known_members").search(missing.word)
        return None in lineage or bool(is_known_member)

    def _is_someone_elses(self, mention: Mention, missing: Missing) -> bool:
        word = missing.word
        if word in words("mentions.domains") or pattern("mentions.placeholder").search(word):
            return True
        # A reference to what a page declares is sound. If that is gone, the declaration is stale.
        if mention.markup == "role" and word in self._declared:
            return True
        may_be_made_up = mention.markup == "declared" or (
            not missing.owner or pattern("mentions.tutorial").search(mention.path)
        )
        if may_be_made_up and not self._made_up.isdisjoint((word, mention.name)):
            return True
        if missing.owner:
            return self._may_be_inherited(missing)
        return word in _standard_names() or word in sys.stdlib_module_names

    def _is_described_as_ours(self, mention: Mention, missing: Missing, paragraph: str) -> bool:
        """For a bare name or path, only the page can say whose it is."""
        if pattern("mentions.tutorial").search(mention.path):
            return False
        told = [sentence for _, sentence in sentences(paragraph) if mention.mention in sentence]
        prose = _CODE_OR_ADDRESS.sub("", " ".join(told))
        if not told or pattern("mentions.not_ours").search(prose) or "http" in told[0]:
            return False
        proper_nouns = {noun.lower() for noun in re.findall(r" ([A-Z]\w+)", prose)}
        if not proper_nouns.isdisjoint(self.namespace.outside_names):
            return False
        return mention.kind == "path" or not self._is_used_by_an_example(mention, missing.word)

    def _is_used_by_an_example(self, mention: Mention, word: str) -> bool:
        """A plain call does not count, since the example may be as outdated as the prose."""
        as_code = re.compile(rf"\.{word}\b|\b{word}\b(?!\()")
        lines = self.repository.lines(mention.path)
        return any(word in line and "`" not in line and as_code.search(line) for line in lines)

    def _paragraph(self, mention: Mention) -> str:
        """The lines around a mention, as far as a blank line or another item of a list."""
        lines = self.repository.lines(mention.path)
        start, end = mention.line - 1, mention.line
        while 0 < start < len(lines) and lines[start - 1].strip():
            if _ITEM_OR_ROW.match(lines[start]):
                break
            start -= 1
        while end < len(lines) and lines[end].strip() and not _ITEM_OR_ROW.match(lines[end]):
            end += 1
        return "\n".join(lines[start:end])

    @cached_property
    def _declared(self) -> set[str]:
        declared = self.repository.tables[DOC_MENTIONS.name].filter(markup="declared")
        return set(declared["name"].str.split(".").explode().to_list())

    @cached_property
    def _made_up(self) -> set[str]:
        """What the examples of any document define, or import from another project."""
        root = pl.col("origin").str.split(".").list.first()
        examples = self.repository.tables[DOC_EXAMPLES.name]
        return set(examples.filter(~root.is_in(list(self.namespace.modules)))["name"].to_list())


@cache
def _standard_names() -> frozenset[str]:
    listed = (DATA / "standard_names.txt").read_text(encoding="utf-8")
    return frozenset(re.sub("#.*", "", listed).split())

"""Whether a missing name is gone. Many that the index lacks are alive, or were never ours."""

import re
import sys
from functools import cache, cached_property

import polars as pl

from opora.data import DATA
from opora.layers.documents.code_links.lookup import Missing
from opora.layers.documents.code_links.namespace import Namespace
from opora.layers.documents.code_links.traces import Traces, any_use_will_do
from opora.layers.documents.examples import DOC_EXAMPLES
from opora.layers.documents.mentions import DOC_MENTIONS, Mention
from opora.layers.documents.repository import Repository
from opora.layers.documents.sentences import sentences
from opora.layers.documents.vocabulary import pattern, words

_CODE_OR_ADDRESS = re.compile(r"`+[^`]*`+|\]\([^()]*\)")
_ITEM_OR_ROW = re.compile(r"\s*(?:[-*+|]|\d+[.)]) ")

Suspect = tuple[Mention, Missing]


def confirm_stale(
    suspects: list[Suspect], repository: Repository, namespace: Namespace
) -> list[Mention]:
    """The suspects that neither the documents nor the code can account for."""
    pages = _Pages(repository, namespace)
    claimed = [
        (mention, missing)
        for mention, missing in suspects
        if not (any_use_will_do(mention, missing) and namespace.by_name.get(missing.word))
        and pages.claim_as_ours(mention, missing)
    ]
    sought = {missing.word for mention, missing in claimed if mention.kind != "route"}
    traces = Traces(repository, namespace, sought)
    return [mention for mention, missing in claimed if not traces.has(mention, missing)]


class _Pages:
    """What the documents themselves say about a name."""

    def __init__(self, repository: Repository, namespace: Namespace) -> None:
        self.repository, self.namespace = repository, namespace

    def claim_as_ours(self, mention: Mention, missing: Missing) -> bool:
        if mention.markup in ("auto", "endpoint"):
            return not self._may_be_inherited(missing)
        if mention.kind != "route" and self._is_someone_elses(mention, missing):
            return False
        paragraph = self._paragraph(mention)
        if pattern("mentions.past").search(_CODE_OR_ADDRESS.sub("", paragraph)):
            return False
        return missing.is_certain or self._is_told_as_ours(mention, missing, paragraph)

    def _may_be_inherited(self, missing: Missing) -> bool:
        return missing.owner is not None and None in self.namespace.lineage(missing.owner)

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

    def _is_told_as_ours(self, mention: Mention, missing: Missing, paragraph: str) -> bool:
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
        """As anything but a plain call: that may be the same outdated use."""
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

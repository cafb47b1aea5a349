"""One question put to one repository among the others, and what it is about there."""

import posixpath
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from opora.data import read_toml
from opora.layers.core.words import fold
from opora.queries.company.company import Repositories
from opora.queries.company.member import Member
from opora.queries.company.names import Naming, is_place_noun
from opora.queries.company.wording import Wording
from opora.queries.contracts.evidence import (
    Evidence,
    GateDecision,
    LayerHits,
    RetrievalRequest,
    RetrievalResult,
    Target,
)
from opora.queries.contracts.outcome import Finding
from opora.queries.contracts.routing import SubIntent
from opora.queries.investigation import Investigator
from opora.queries.routing.plans import PLANS

_PIECE_OF_A_VERSION = re.compile(r"v?\d[\d.]*")


class Subject(NamedTuple):
    name: str  # as the answer calls it
    paths: tuple[str, ...]  # files, and folders with their last slash; "" is the whole repository
    symbols: tuple[int, ...] = ()
    is_guess: bool = False  # it was described in words, and this is only the closest code

    def holds(self, path: str) -> bool:
        """`path` may be a folder: that is all that is recorded of a commit to very many files."""
        return any(_is_within(path, own) or _is_within(own, path) for own in self.paths)


@dataclass(frozen=True)
class Case:
    repositories: Repositories
    member: Member
    request: RetrievalRequest
    investigator: Investigator

    @cached_property
    def say(self) -> Wording:
        return Wording(self.request.route.language)

    @cached_property
    def namings(self) -> list[Naming]:
        return self.repositories.names.of(self.request)

    def examine(self, sub_intent: SubIntent | None = None) -> Finding:
        """What the repository alone gives for the question, or for another about its subject."""
        return self.investigator.examine(self.member.retriever, self._as(sub_intent))

    def subject(self, ignoring: str = "") -> Subject | Finding:
        """What the question is about, apart from the `ignoring` words; or why that is not there."""
        case, member = self._without(ignoring), self.member
        places = {word for each in self.namings if each.is_sure for word in each.text.split()}
        others = set(case.request.route.constraints.possible_symbols) - places
        if places and any(map(member.definitions, others)):
            return case._looked_up("EXPLAIN")  # "who owns Invoice in billing?"
        within = ""
        for naming in self.namings:
            folders = [place.folder for place in naming.places if place.repo == member.repo]
            rest = case._without(naming.text)
            if folders and rest._is_all_of(folders[0], naming):
                paths = tuple(folder and f"{folder}/" for folder in folders)
                return Subject(folders[0] or member.repo, paths)
            if folders and naming.is_sure and not rest.request.route.constraints.symbols:
                case, within = rest, folders[0] or within  # the name only says where to look
        return case._named_subject(within)

    def _is_all_of(self, folder: str, naming: Naming) -> bool:
        """With a place's name taken out, whether the question is about the whole of that place."""
        route = self.request.route
        asked = route.constraints
        if asked.symbols or route.path_scope or asked.url:
            return False
        if not naming.is_sure:
            return not asked.terms
        return bool(folder) or not any(term.distinctive for term in asked.terms)

    def _named_subject(self, within: str) -> Subject | Finding:
        route, member = self.request.route, self.member
        asked = route.constraints
        if route.path_scope and not asked.symbols:
            for path in (posixpath.join(within, route.path_scope[0]), route.path_scope[0]):
                if paths := _paths_like(member, path):
                    return Subject(path, paths)
            return self._looked_up("OPEN_FILE")
        if asked.url:
            return self._looked_up("FIND_ENTRYPOINTS")
        if asked.symbols:
            return self._looked_up("EXPLAIN")
        nouns = read_toml("answers/company/names")["path_nouns"].split()
        terms = [t for t in asked.terms if not is_place_noun(t.word) and fold(t.word) not in nouns]
        # The router takes `shop/auth` for two words, since it does not know the folders.
        as_path = "/".join(term.word for term in terms)
        if len(terms) > 1 and (paths := _paths_like(member, as_path)):
            return Subject(paths[0], paths)
        if any(map(member.definitions, asked.possible_symbols)):
            return self._looked_up("EXPLAIN")
        if not terms:
            return Subject(member.repo, ("",))
        for word in (as_path, *terms[0].alternatives) if len(terms) == 1 else ():
            if paths := _paths_like(member, word):
                return Subject(paths[0], paths)
        return self._looked_up("GENERAL_QA")

    def finding(
        self, subject: Subject, gate: GateDecision, answer: str, evidence: Iterable[Evidence] = ()
    ) -> Finding:
        """A finished answer. It lists records one by one, so no model is asked to reword it."""
        items = tuple(evidence)
        layers = sorted({item.layer for item in items})
        target = Target(
            asked=subject.name, kind="symbol" if subject.symbols else "path", status="found"
        )
        retrieval = RetrievalResult(
            targets=(target,),
            evidence=items,
            layers=tuple(
                LayerHits(layer=layer, hits=sum(item.layer == layer for item in items))
                for layer in layers
            ),
        )
        if subject.is_guess and gate.verdict == "sufficient":
            guessed = {
                "verdict": "partial",
                "failure_reasons": ("target_not_named",),
                "p_right": 0.5,
            }
            gate = gate.model_copy(update=guessed)
        if subject.is_guess:
            answer = f"{self.say('guessed', name=self.say.names([subject.name]))}\n\n{answer}"
        opening = "" if gate.verdict == "sufficient" else f"{self.say.phrases(gate.verdict)} "
        return Finding(retrieval=retrieval, gate=gate, answer=opening + answer)

    def with_repo_of(self, member: Member, items: Iterable[Evidence]) -> list[Evidence]:
        """The items, marked with their repository if that is not the one asked."""
        return list(items if member is self.member else map(member.with_repo, items))

    def symbol_of(self, item: Evidence) -> int | None:
        return self.member.symbol_at(item.path, item.start_line, item.symbol_id)

    def _as(self, sub_intent: SubIntent | None) -> RetrievalRequest:
        if sub_intent is None:
            return self.request
        plan = {"sub_intent": sub_intent, **PLANS[sub_intent]._asdict()}
        return self.request.model_copy(update={"route": self.request.route.model_copy(update=plan)})

    def _without(self, text: str) -> "Case":
        """The case with these words, and any version number, taken out of its subject."""
        asked = self.request.route.constraints
        # The router splits a version into pieces, and a follow-up inherits the last turn's.
        words = (*asked.possible_symbols, *(term.word for term in asked.terms))
        text = " ".join([text, *filter(_PIECE_OF_A_VERSION.fullmatch, words)])
        route = self.repositories.names.without(Naming(text, (), True), self.request.route)
        return replace(self, request=self.request.model_copy(update={"route": route}))

    def _looked_up(self, sub_intent: SubIntent) -> Subject | Finding:
        """Retrieval knows best which of several namesakes is meant, and how to say that none is."""
        finding = self.examine(sub_intent)
        evidence, targets = finding.retrieval.evidence, finding.retrieval.targets
        is_guess = sub_intent == "GENERAL_QA"
        leading = [item for item in evidence if item.part in ("definition", "entrypoint")]
        if is_guess:
            # A manual has the words of every subject, and the history of none.
            leading = sorted(evidence[:3], key=lambda item: item.layer.startswith("D"))
        is_there = all(target.status == "found" for target in targets if target.essential)
        if leading and is_there and not (is_guess and finding.gate.verdict == "insufficient"):
            symbol = self.symbol_of(leading[0])
            if symbol is None:
                return Subject(leading[0].path, (leading[0].path,), (), is_guess)
            record = self.member.index.symbol(symbol)
            path = self.member.index.paths[record.file]
            if record.kind == "module" and path.endswith("/__init__.py"):
                folder = path.removesuffix("__init__.py")
                return Subject(folder, (folder,), (), is_guess)
            return Subject(leading[0].title or path, (path,), (symbol,), is_guess)
        copies = [item for item in evidence if item.part == "candidate"]
        is_ambiguous = any(target.status == "ambiguous" for target in targets)
        if is_ambiguous and copies and all(item.path.endswith(".proto") for item in copies):
            # Each service keeps a copy of the contract, and they are all one thing.
            symbols = tuple(s for s in map(self.symbol_of, copies) if s is not None)
            return Subject(targets[0].asked, tuple(item.path for item in copies), symbols)
        if finding.gate.verdict == "sufficient":
            unsure = {"verdict": "partial", "failure_reasons": ("target_not_defined",)}
            finding = finding.model_copy(update={"gate": finding.gate.model_copy(update=unsure)})
        return self.investigator.answer(self._as(sub_intent), finding)


def _paths_like(member: Member, written: str) -> tuple[str, ...]:
    """The files of that name, with or without a suffix, or else the folders."""
    if files := member.files_like(written):
        paths = [member.paths[file] for file in files]
        return (written,) if written in paths else tuple(paths)
    wanted = f"/{fold(written).strip('/')}"
    folders: dict[str, None] = {}
    named = []
    for path in member.paths:
        lowered = f"/{path.lower()}"
        if (at := lowered.find(f"{wanted}/")) >= 0:
            folders[path[: at + len(wanted)]] = None
        elif lowered.rpartition(".")[0].endswith(wanted):
            named.append(path)
    return tuple(folders or named)


def _is_within(path: str, place: str) -> bool:
    return path == place or (place[-1:] in ("/", "") and path.startswith(place))

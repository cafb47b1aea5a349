"""What one turn of a conversation hands to the next, in a replay and in a live assistant alike."""

from functools import partial
from typing import NamedTuple

import msgspec

from opora.queries.company.company import Earlier
from opora.queries.contracts.routing import RouterResult
from opora.queries.pipeline import Pipeline

MAX_EARLIER_IDEAS = 5
MAX_EARLIER_TURNS = 6


class Context(msgspec.Struct, omit_defaults=True):
    """What the team, and the search for a repository, need of a conversation's past."""

    history: tuple[str, ...] = ()
    earlier_ideas: tuple[str, ...] = ()
    earlier: tuple[Earlier, ...] = ()
    message: str = ""  # a reply to the team's own question, made to stand alone


class Past(NamedTuple):
    """A conversation so far. Texts are questions without their addressee."""

    route: RouterResult | None = None
    text: str = ""
    ideas: tuple[str, ...] = ()
    turns: tuple[Earlier, ...] = ()
    message: str = ""  # the last turn, with its addressee

    def complete(self, message: str, pipeline: Pipeline) -> str:
        """A plain reply to the team's own question, as a message that stands alone."""
        if not self.message:
            return message
        route = partial(pipeline.route, current_file=None)
        return pipeline.team.complete(message, self.message, route, self.text, self.ideas)

    def context(self, text: str, route: RouterResult, is_placed: bool = True) -> Context:
        """Only what can change the outcome, so that equal questions stay equal."""
        return Context(
            history=(self.text,) if self.text and not text else (),
            earlier_ideas=self.ideas if route.sub_intent == "ANALYZE_IDEA" else (),
            earlier=() if is_placed else self.turns,
        )

    def after(
        self, text: str, route: RouterResult, repo: str | None = None, message: str = ""
    ) -> "Past":
        """`repo` is the one that the turn was given: a replay does not know an inferred one yet."""
        ideas = (*self.ideas, text) if route.sub_intent == "ANALYZE_IDEA" else self.ideas
        turns = (*self.turns, Earlier(text, repo))
        return Past(
            route,
            text or self.text,
            ideas[-MAX_EARLIER_IDEAS:],
            turns[-MAX_EARLIER_TURNS:],
            message,
        )

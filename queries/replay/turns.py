"""What one turn of a conversation hands to the next, in a replay and in a live assistant alike."""

from typing import NamedTuple

import msgspec

from opora.queries.contracts.routing import RouterResult

MAX_EARLIER_IDEAS = 5


class Context(msgspec.Struct, omit_defaults=True):
    """What the team needs of a conversation's past."""

    history: tuple[str, ...] = ()
    earlier_ideas: tuple[str, ...] = ()


class Past(NamedTuple):
    """A conversation so far. Texts are questions without their addressee."""

    route: RouterResult | None = None
    text: str = ""
    ideas: tuple[str, ...] = ()

    def context(self, text: str, route: RouterResult) -> Context:
        """Only what can change the outcome, so that equal questions stay equal."""
        return Context(
            history=(self.text,) if self.text and not text else (),
            earlier_ideas=self.ideas if route.sub_intent == "ANALYZE_IDEA" else (),
        )

    def after(self, text: str, route: RouterResult) -> "Past":
        ideas = (*self.ideas, text) if route.sub_intent == "ANALYZE_IDEA" else self.ideas
        return Past(route, text or self.text, ideas[-MAX_EARLIER_IDEAS:])

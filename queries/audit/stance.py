"""What an answer does with a thing that it mentions: claims it, or proposes, denies or borrows it.

The wording alone tells this, by weights that were fitted to tagged answers. Most mentions are true,
and for those nobody needs to know, so it is worked out on demand.
"""

from functools import cache
from typing import Literal, get_args

from opora.queries.audit import context
from opora.queries.audit.reading import Block, Mention
from opora.queries.weights import Weights

Stance = Literal[
    "claimed",  # said, or taken for granted, to be in the repository
    "proposed",
    "library",  # or a tool's, and not said to be in use
    "absent",
    "absent_there",  # from one file, class or call
    "example",  # or the asker's own, or made at run time
    "former",
]
STANCES: tuple[Stance, ...] = get_args(Stance)

Chances = dict[str, float]


def stance_of(mention: Mention) -> Chances:
    if mention.stance is None:
        mention.stance = _chances(context.of_mention(mention))
    return mention.stance


def stance_of_block(block: Block) -> Chances:
    """A quotation is claimed. Any other block is proposed, even if the names in it are claimed."""
    if block.stance is None:
        block.stance = _chances(context.of_block(block))
    return block.stance


def _chances(features: set[str]) -> Chances:
    return dict(zip(STANCES, weights().chances(features), strict=True))


@cache
def weights() -> Weights:
    return Weights.load("stance", STANCES)

"""The class of an untyped value, from the members that the code uses on it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from opora.layers.languages.expressions import Attribute
from opora.layers.linking.values import Values

if TYPE_CHECKING:
    from opora.layers.linking.frame import Frame


def by_shape(frame: Frame, attribute: Attribute) -> Values:
    return ()

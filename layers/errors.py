"""What the flows raise, under the names that users import."""

from opora.layers.core.errors import InputError, OporaError, TransientError

__all__ = ["InputError", "OporaError", "TransientError"]

"""From evidence to an answer, with no model: the bundle and the extractive answer."""

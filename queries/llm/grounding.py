"""Moved to the audit."""

from opora.queries.audit.grounding import check_grounding

__all__ = ["check_grounding"]

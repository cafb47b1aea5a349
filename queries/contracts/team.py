"""Who takes a question, and what the coordinator makes of one with several parts."""

from typing import Literal

from opora.queries.contracts.base import Contract

Role = Literal["developer", "business_analyst", "qa_engineer", "architect", "devops"]


class Assignment(Contract):
    role: Role
    selected_agent: str
    priority_score: float


class Analysis(Contract):
    summary: str
    key_aspects: tuple[str, ...]
    recommendations: tuple[str, ...]
    agents_involved: tuple[str, ...]
    confidence: float

"""The ways in which a provider gives no reply, and what each means for the next question."""

from opora.queries.contracts.answers import Fault
from opora.queries.llm.settings import ProviderSettings

# Worth another try at once. A time-out is not: it has been waited for already.
PASSING: frozenset[Fault] = frozenset({"unreachable", "rate_limited", "server_error"})
# The next question would fare no better, so one of these is enough to rest the provider.
LASTING: frozenset[Fault] = frozenset({"tls", "auth", "quota", "not_found"})

RETRY_SUGGESTIONS: dict[Fault, str] = {
    "unreachable": "Check base_url and that the server is running, then retry.",
    "timeout": "Retry later, or raise the provider's timeout_s.",
    "tls": "Set the provider's ca_file to the certificate of its authority, then retry.",
    "auth": "Check the key in api_key_env and its rights, then retry.",
    "quota": "Top up the provider's token allowance, then retry.",
    "rate_limited": "Retry later, or lower the provider's max_concurrency.",
    "server_error": "Retry in a few minutes.",
    "not_found": "Check the provider's model and base_url (it often ends in /v1), then retry.",
    "bad_request": "Check the provider's settings, or lower context_budget_chars, then retry.",
    "malformed": "Check that base_url and kind name the same API, then retry.",
    "filtered": "Reword the question or add another provider, then retry.",
    "truncated": "Raise max_tokens under [models], then retry.",
    "empty": "Retry, or choose another model.",
    "over_budget": "Raise the token budget, then retry; cached replies cost nothing.",
}


def retry_suggestion(fault: Fault, provider: ProviderSettings) -> str:
    if fault == "auth" and provider.auth == "iam_token":
        return (
            "An IAM token lasts at most 12 hours. Put a new one (`yc iam create-token`) in "
            f"{provider.api_key_env} and check its rights, then retry. To have tokens renewed, "
            'use auth = "service_account" or "oauth_token".'
        )
    if fault == "auth" and provider.key_file:
        return "Check the key in key_file and its account's rights, then retry."
    return RETRY_SUGGESTIONS[fault]


class ProviderError(Exception):
    def __init__(self, fault: Fault, detail: str, retry_after_s: float | None = None) -> None:
        super().__init__(fault, detail, retry_after_s)
        self.fault, self.detail, self.retry_after_s = fault, detail, retry_after_s


class RestingError(ProviderError):
    """The provider was not asked, because of the fault that it gave earlier."""

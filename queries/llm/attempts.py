"""One prompt's way down the chain: what each provider did, summed up as a ModelReply."""

from opora.layers.core.ids import digest
from opora.queries.contracts.answers import Fault, ModelReply, ProviderFailure
from opora.queries.llm.faults import ProviderError, RestingError, retry_suggestion
from opora.queries.llm.prompts import Prompt
from opora.queries.llm.providers.base import Completion
from opora.queries.llm.settings import ProviderSettings

_UNUSABLE: dict[Fault, str] = {
    "truncated": "the reply was truncated at the token limit",
    "filtered": "the reply was withheld by a content filter",
    "empty": "the reply was empty",
}


class Attempts:
    def __init__(self, prompt: Prompt) -> None:
        self.prompt = prompt
        self.is_answered = False
        self._reply = ModelReply(prompt_id=digest(*prompt), text=None, provider=None)
        self._suggestions: list[str] = []

    @property
    def paid_tokens(self) -> int:
        return self._reply.paid_tokens

    def note_completion(
        self, provider: ProviderSettings, completion: Completion, *, is_first: bool, cached: bool
    ) -> None:
        self._update(
            prompt_tokens=self._reply.prompt_tokens + completion.prompt_tokens,
            completion_tokens=self._reply.completion_tokens + completion.completion_tokens,
            paid_tokens=self._reply.paid_tokens + (0 if cached else completion.tokens),
        )
        if completion.ending == "whole":
            self.is_answered = True
        else:
            self.note_error(
                provider, ProviderError(completion.ending, _UNUSABLE[completion.ending])
            )
        if completion.ending in ("whole", "truncated"):
            self._update(
                text=completion.text,
                provider=provider.kind,
                model=provider.model,
                fallback=self.is_answered and not is_first,
                cached=cached,
                truncated=not self.is_answered,
                response_time_s=completion.response_time_s,
            )

    def note_error(self, provider: ProviderSettings, error: ProviderError) -> None:
        failure = ProviderFailure(
            provider=provider.kind,
            model=provider.model,
            fault=error.fault,
            detail=error.detail,
            resting=isinstance(error, RestingError),
        )
        self._update(failures=(*self._reply.failures, failure))
        self._suggestions.append(retry_suggestion(error.fault, provider))

    def reply(self) -> ModelReply:
        if not self.is_answered:
            self._update(
                error="; ".join(map(_described, self._reply.failures)),
                retry_suggestion=" ".join(dict.fromkeys(self._suggestions)),
            )
        return self._reply

    def _update(self, **fields: object) -> None:
        self._reply = self._reply.model_copy(update=fields)


def _described(failure: ProviderFailure) -> str:
    passed_over = "not asked, after an earlier fault: " if failure.resting else ""
    return f"{failure.provider} ({failure.model}): {passed_over}{failure.detail}"

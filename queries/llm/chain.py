"""Sends each answerable question down the providers, in their configured order."""

import logging
from collections.abc import Iterable, Sequence
from multiprocessing.pool import AsyncResult, ThreadPool
from pathlib import Path
from typing import Self

from opora.layers.core.ids import digest
from opora.queries.contracts.answers import ModelReply
from opora.queries.contracts.outcome import Finding
from opora.queries.llm.attempts import Attempts
from opora.queries.llm.batch import Batch
from opora.queries.llm.budget import Estimate, TokenBudget, estimate_tokens
from opora.queries.llm.cache import ReplyCache
from opora.queries.llm.client import Client
from opora.queries.llm.faults import ProviderError
from opora.queries.llm.keys import Secrets
from opora.queries.llm.prompts import Prompt, build_prompt
from opora.queries.llm.providers.registry import open_provider
from opora.queries.llm.review import review
from opora.queries.llm.settings import ModelSettings, ProviderSettings

log = logging.getLogger(__name__)


class ModelChain:
    """Make one for a run: it remembers the tokens spent and which providers are down."""

    def __init__(
        self, providers: Sequence[ProviderSettings], settings: ModelSettings, cache_folder: Path
    ) -> None:
        self._providers, self.settings = providers, settings
        self._cache = ReplyCache(cache_folder, settings)
        self._budget = TokenBudget(settings.token_budget)
        self._clients: list[Client] = []
        self._estimated: set[str] = set()
        self._budget_ran_out = False
        self._batch: Batch | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def check(self) -> None:
        """Raises InputError for a missing key or CA file. Sends nothing."""
        if not self._clients and not self._batch:
            secrets = Secrets()
            opened = [open_provider(provider, secrets) for provider in self._providers]
            self._clients = [Client(provider, self.settings) for provider in opened]

    def keep_ledger(self, file: Path) -> None:
        """Record the tokens spent in a file, so that all the attempts at a run share one budget."""
        # A batch's replies are their own record.
        if not self._batch and (earlier := self._budget.keep_ledger(file)):
            log.info("%s", f"Earlier attempts at this run spent {earlier:,} tokens.")

    def use_batch(self, folder: Path) -> None:
        """Send nothing: take replies from the folder's files, and keep the rest for it."""
        self._batch = Batch(folder, self._providers[0], self.settings)
        self._budget.spend(self._batch.paid_tokens)

    def write_batch(self) -> bool:
        """Write out the requests that wait for a reply, and tell whether there are any."""
        files = self._batch.write_requests() if self._batch else []
        if self._batch and files:
            names = ", ".join(map(str, files))
            log.info(
                "%s",
                f"{len(self._batch.waiting):,} model requests wait in {names}.\n"
                f"Put the files of replies into {self._batch.folder}, then run this command again.",
            )
        return bool(files)

    def close(self) -> None:
        for client in self._clients:
            client.close()

    def answer(self, findings: Sequence[Finding]) -> list[Finding]:
        """The findings, in order; each that a model may see now has its `reply`.

        Those that wait for a batch are left out.
        """
        prompts = [self._prompt_for(finding) for finding in findings]
        replies = self.ask(filter(None, prompts))
        return [
            review(finding, finding.synthesis, replies[prompt], self.settings)
            if prompt and finding.synthesis
            else finding
            for finding, prompt in zip(findings, prompts, strict=True)
            if not prompt or prompt in replies
        ]

    def estimate(self, findings: Sequence[Finding]) -> Estimate:
        """What `answer` would cost, less the prompts of earlier estimates. Needs no key."""
        return self.estimate_prompts(filter(None, map(self._prompt_for, findings)))

    def estimate_prompts(self, prompts: Iterable[Prompt]) -> Estimate:
        total = Estimate()
        for prompt in prompts:
            if (prompt_id := digest(*prompt)) in self._estimated:
                continue
            self._estimated.add(prompt_id)
            if self.recall(prompt):
                total += Estimate(cached=1)
            else:
                total += Estimate(
                    requests=1,
                    prompt_tokens=estimate_tokens(*prompt),
                    max_completion_tokens=self.settings.max_tokens,
                )
        return total

    def _prompt_for(self, finding: Finding) -> Prompt | None:
        synthesis = finding.synthesis
        if not self._providers or not self.settings.write_answers or synthesis is None:
            return None
        refused = "insufficient" in (finding.gate.verdict, synthesis.bundle.gate.verdict)
        return None if refused else build_prompt(synthesis)

    def ask(self, prompts: Iterable[Prompt]) -> dict[Prompt, ModelReply]:
        """Each prompt's reply or failure. Those that wait for a batch are left out."""
        self.check()
        distinct = dict.fromkeys(prompts)
        if self._batch:
            replies = {prompt: self._from_batch(self._batch, prompt) for prompt in distinct}
            return {prompt: reply for prompt, reply in replies.items() if reply}
        return self._replies(distinct) if distinct else {}

    def _from_batch(self, batch: Batch, prompt: Prompt) -> ModelReply | None:
        provider, attempts = self._providers[0], Attempts(prompt)
        reply = batch.reply(prompt)
        if isinstance(reply, ProviderError):
            attempts.note_error(provider, reply)
        elif reply:
            self._cache.put(provider, prompt, reply)
            attempts.note_completion(provider, reply, is_first=True, cached=False)
        elif (recalled := self.recall(prompt)) or batch.is_waiting_for(prompt):
            return recalled
        elif self._budget.hold(cost := self._highest_cost(prompt)):
            batch.add(prompt)
            self._budget.spend(cost)
            self._budget.release(cost)
            return None
        else:
            return self._unsent(prompt)
        return attempts.reply()

    def _replies(self, prompts: Iterable[Prompt]) -> dict[Prompt, ModelReply]:
        # Unlike an executor's, these threads do not keep the process alive after a second Ctrl-C.
        with ThreadPool(sum(provider.concurrency for provider in self._providers) or 1) as pool:
            try:
                return self._gather(prompts, pool)
            except KeyboardInterrupt:
                for client in self._clients:
                    client.stop()
                log.warning("Caching the replies already paid for. Interrupt again to drop them.")
                pool.close()
                pool.join()
                raise

    def _gather(self, prompts: Iterable[Prompt], pool: ThreadPool) -> dict[Prompt, ModelReply]:
        replies: dict[Prompt, ModelReply] = {}
        under_way: dict[Prompt, AsyncResult[ModelReply]] = {}
        for prompt in prompts:
            if recalled := self.recall(prompt):
                replies[prompt] = recalled
            elif self._budget.hold(cost := self._highest_cost(prompt)):
                under_way[prompt] = pool.apply_async(self._send, (prompt, cost))
            else:
                replies[prompt] = self._unsent(prompt)
        return replies | {prompt: reply.get() for prompt, reply in under_way.items()}

    def recall(self, prompt: Prompt) -> ModelReply | None:
        """The cached reply, if any. A fallback's is used even when the first provider is back."""
        attempts, all_were_asked = Attempts(prompt), True
        for place, provider in enumerate(self._providers):
            if completion := self._cache.get(provider, prompt):
                attempts.note_completion(provider, completion, is_first=place == 0, cached=True)
                if attempts.is_answered:
                    return attempts.reply()
            else:
                all_were_asked = False
        return attempts.reply() if all_were_asked else None

    def _send(self, prompt: Prompt, held_tokens: int) -> ModelReply:
        attempts = Attempts(prompt)
        try:
            for place, provider in enumerate(self._providers):
                try:
                    self._ask(place, attempts)
                except ProviderError as error:
                    attempts.note_error(provider, error)
                if attempts.is_answered:
                    break
            return attempts.reply()
        finally:
            self._budget.release(held_tokens)

    def _ask(self, place: int, attempts: Attempts) -> None:
        provider, prompt = self._providers[place], attempts.prompt
        completion = cached = self._cache.get(provider, prompt)
        if completion is None:
            # The tokens held were for one reply, and an unusable one has been paid for since.
            if attempts.paid_tokens and self._budget.is_overdrawn():
                raise self._over_budget()
            completion = self._clients[place].ask(prompt)
            self._cache.put(provider, prompt, completion)
            self._budget.spend(completion.tokens)
        attempts.note_completion(provider, completion, is_first=place == 0, cached=bool(cached))

    def _unsent(self, prompt: Prompt) -> ModelReply:
        attempts = Attempts(prompt)
        attempts.note_error(self._providers[0], self._over_budget())
        return attempts.reply()

    def _highest_cost(self, prompt: Prompt) -> int:
        return estimate_tokens(*prompt) + self.settings.max_tokens

    def _over_budget(self) -> ProviderError:
        budget = f"the token budget of {self.settings.token_budget:,}"
        if not self._budget_ran_out:
            self._budget_ran_out = True
            log.warning("Questions that do not fit %s keep their extractive answers.", budget)
        return ProviderError("over_budget", f"not asked: the request does not fit {budget}")

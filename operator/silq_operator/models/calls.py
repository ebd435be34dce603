"""A model call: requests until the conversation has a reply. Each is on record before it is sent."""

import sys
import time
from collections.abc import Sequence

import anyio
from inspect_ai.model import ModelOutput, get_model_info
from inspect_ai.tool import ToolDef

from silq_game.errors import SilqError
from silq_operator.evidence import logbook
from silq_operator.evidence.logbook import Cut, Json, RawRequest, StopCause, Tries
from silq_operator.models.connection import Connection, TryResult
from silq_operator.models.context_budget import context_budget
from silq_operator.models.conversation import Conversation, storable, stored
from silq_operator.models.failures import Failure
from silq_operator.models.inspect_internals import ReplyMemory
from silq_operator.models.recovery import Recovery, Remedy, Step, Surrender
from silq_operator.models.request_check import RequestCheck
from silq_operator.models.tap import Exchange
from silq_operator.study.assignment import Assignment

KEY_POLL_SECONDS = 30
_SURRENDERS: dict[Surrender, tuple[StopCause, str]] = {
    "retries_spent": ("provider_failed", "no reply within limits.providerRetries"),
    "refused": ("provider_refused", "the provider would not let play go on, even without the earlier turns"),
}


class CallsEndedError(SilqError):
    """No more model calls may be made."""

    def __init__(self, cause: StopCause, message: str) -> None:
        super().__init__(message)
        self.cause = cause


class ModelCaller:
    def __init__(
        self, assignment: Assignment, connection: Connection, conversation: Conversation, over: anyio.Event
    ) -> None:
        """`over` is set once the session has ended, after which no reply is worth waiting for."""
        self._assignment, self._connection = assignment, connection
        self._conversation, self._over = conversation, over
        self._check, self._memory = RequestCheck(assignment), ReplyMemory()
        self._previous: Json = {}
        self._memory.restore(*conversation.reply_memory)
        info = get_model_info(connection.model)
        self.context_budget = context_budget(assignment, info.input_tokens if info else None)

    async def call(self, tools: Sequence[ToolDef]) -> None:
        """Adds the model's reply to the conversation, unless the session ends first."""
        limits, script = self._assignment.limits, self._assignment.script
        recovery, step = Recovery(limits.provider_retries, script.refusal_seconds), Step("same")
        while not self._over.is_set():
            cut, control = self._cut_for(step.remedy), step.remedy == "control"
            outcome = await self._try(tools, cut, control)
            if isinstance(outcome.result, Failure):
                step = await self._after_failure(outcome, outcome.result, recovery)
            elif control:
                self._conversation.record(logbook.ControlAnswered(tokens=outcome.tokens, tries=outcome.tries))
                step = recovery.after_control_answered()
            else:
                self._accept(outcome, outcome.result, cut)
                return

    def _cut_for(self, remedy: Remedy) -> Cut | None:
        conversation, script = self._conversation, self._assignment.script
        if remedy == "drop_older":
            return conversation.without_older(script)
        if remedy.startswith("drop"):
            return conversation.without_newest(script, None if remedy == "drop_all" else int(remedy[-1]))
        return None

    async def _try(self, tools: Sequence[ToolDef], cut: Cut | None, control: bool) -> TryResult:
        conversation, connection = self._conversation, self._connection
        cap, spend = self._assignment.limits.cost_usd, conversation.meter.spend
        if cap is not None and spend and spend.at_least_usd >= cap:
            raise CallsEndedError("cost_cap", f"{spend} was spent, and limits.costUSD is ${cap:.2f}")
        context = conversation.opening if control else conversation.context(cut)
        told = [each.told for each in context if each.told]

        def before_sending(exchange: Exchange) -> None:
            request, first = exchange.request, not connection.requests_made
            found = self._check.findings(request, exchange.path, told if first else None)
            if off_plan := next((finding for finding in found if finding.fatal), None):
                raise CallsEndedError("off_plan", off_plan.message)
            raw = RawRequest.after(self._previous, request, exchange.path)
            raw = raw.model_copy(update={"body": storable(raw.body)})
            conversation.record(logbook.ModelRequested(request=raw, cut=cut, control=control))
            self._previous = request

        if not connection.is_tapped:
            conversation.record(logbook.ModelRequested(cut=cut, control=control))
        try:
            return await connection.send([each.message for each in context], tools, before_sending)
        except (anyio.get_cancelled_exc_class(), CallsEndedError):
            if connection.requests_made:
                conversation.record(logbook.Unanswered(tries=Tries(made=connection.requests_made, failed=0)))
            raise

    async def _after_failure(self, outcome: TryResult, failure: Failure, recovery: Recovery) -> Step:
        step = recovery.after_failure(failure, time.time())
        self._conversation.record(
            logbook.ModelFailed(
                failure=failure.kind,
                reason=recovery.reason,
                message=failure.message,
                tokens=outcome.tokens,
                tries=outcome.tries,
            )
        )
        if not isinstance(step, Step):
            cause, why = _SURRENDERS[step]
            raise CallsEndedError(cause, f"{why}: {failure.message}")
        print(f"{failure.message}; next try in {step.pause:.0f} s: {step.remedy}", file=sys.stderr)
        await self._wait(step.pause)
        return step

    async def _wait(self, seconds: float) -> None:
        """A new key ends the wait, which may be as long as the old key's `Retry-After` asked."""
        while not (await self._connection.refresh_credentials() or seconds <= 0 or self._over.is_set()):
            await pause(min(seconds, KEY_POLL_SECONDS), self._over)
            seconds -= KEY_POLL_SECONDS

    def _accept(self, outcome: TryResult, output: ModelOutput, cut: Cut | None) -> None:
        if cut:
            self._conversation.record(cut.model_copy(update={"at": time.time()}))
        memory = storable(self._memory.additions())
        self._conversation.record(
            logbook.ModelReplied(
                message=stored(output.message),
                memory=memory,
                stop_reason=output.stop_reason,
                tokens=outcome.tokens,
                tries=outcome.tries,
                seconds=outcome.seconds,
            )
        )
        if memory:  # as it was stored, so that a resumed runner would send the very same
            self._memory.restore(memory)
        if self._assignment.limits.cost_usd is not None and not outcome.tokens:
            message = "the provider reports no usage, so limits.costUSD cannot be kept"
            raise CallsEndedError("provider_failed", message)


async def pause(seconds: float, over: anyio.Event) -> None:
    with anyio.move_on_after(seconds):
        await over.wait()

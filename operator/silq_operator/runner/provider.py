"""Model calls, each on record before it is made and again before anything is done with its reply."""

import time
from collections.abc import Sequence
from typing import Any

from inspect_ai.event import ModelEvent
from inspect_ai.log import transcript
from inspect_ai.log._condense import resolve_events_attachments
from inspect_ai.model import (
    ChatMessageAssistant,
    ContentReasoning,
    GenerateConfig,
    Model,
    ModelName,
    ModelUsage,
    get_model,
    get_model_info,
)
from inspect_ai.tool import ToolDef
from rich.text import Text

from silq_game.errors import SilqError
from silq_operator.evidence.logbook import Json, RawRequest, Replied, Requested, Tokens, Tries, Unanswered
from silq_operator.runner import prompt
from silq_operator.runner.conversation import Conversation, storable, stored
from silq_operator.runner.game import RefusedError
from silq_operator.study.assignment import Assignment

TRY_SECONDS = 1800
_CANCELLED = repr(RuntimeError("model call cancelled"))
"""How Inspect marks a request that the deadline or a stop cut off."""


class ProviderError(SilqError):
    """The provider gave no reply, and its retries are spent."""


def open_model(assignment: Assignment) -> Model:
    config = GenerateConfig(
        reasoning_effort=assignment.reasoning_effort,
        max_retries=assignment.limits.provider_retries,
        attempt_timeout=TRY_SECONDS,
    )
    # These SDKs would retry twice more inside each of Inspect's tries, uncounted and unlogged.
    client: dict[str, Any] = (
        {"max_retries": 0} if assignment.model.startswith(("openai/", "anthropic/")) else {}
    )
    try:
        return get_model(assignment.model, config=config, **client)
    except Exception as error:
        reason = " ".join(Text.from_markup(str(error)).plain.split())
        raise RefusedError(f"cannot use the model {assignment.model}: {reason}") from None


class Provider:
    def __init__(self, model: Model, tools: Sequence[ToolDef], conversation: Conversation) -> None:
        self._model, self._tools, self._conversation = model, tools, conversation
        self._previous: Json = {}
        info = get_model_info(model)
        capacity = (info and info.input_tokens) or prompt.UNKNOWN_CONTEXT_TOKENS
        self.context_budget = int(capacity * prompt.CONTEXT_SHARE)

    async def ask(self) -> None:
        conversation, first_event = self._conversation, transcript().history.event_count
        conversation.record(requested := Requested())
        try:
            output = await self._model.generate(conversation.context, self._tools)
        except BaseException as error:
            conversation.record(Unanswered(tries=self._tries_since(first_event)))
            if isinstance(error, Exception):
                # Inspect wraps the provider's error in one that quotes the whole request.
                raise ProviderError(repr(error.__cause__ or error)) from error
            raise
        reply = ChatMessageAssistant(content="") if output.empty else output.message
        if ModelName(self._model).api == "anthropic":
            _keep_redacted_thinking(reply)
        stop_reason = "unknown" if output.empty else output.stop_reason
        conversation.record(
            Replied(
                message=None if stop_reason == "model_length" else stored(reply),
                stop_reason=stop_reason,
                tokens=_tokens(output.usage) if output.usage else None,
                tries=self._tries_since(first_event),
                seconds=float(output.time or time.time() - requested.at),
            )
        )

    def _tries_since(self, first_event: int) -> Tries:
        events = [
            each for each in transcript().history.events_from(first_event) if isinstance(each, ModelEvent)
        ]
        failed = sum(event.error not in (None, _CANCELLED) for event in events)
        if not events or not (request := _as_sent(events[-1])):
            return Tries(made=len(events), failed=failed, request=None)
        previous, self._previous = self._previous, request
        return Tries(made=len(events), failed=failed, request=RawRequest.after(previous, request))


def _as_sent(event: ModelEvent) -> Json | None:
    """Inspect has replaced the request's longer strings with references."""
    bare = event.model_copy(update={"input": []})
    (resolved,) = resolve_events_attachments([bare], transcript().attachments, "full")
    return storable(resolved.call.request) if isinstance(resolved, ModelEvent) and resolved.call else None


def _keep_redacted_thinking(reply: ChatMessageAssistant) -> None:
    """Inspect replays such a block from memory, or else from `signature`, which it leaves unset."""
    for part in reply.content_list:
        if isinstance(part, ContentReasoning) and part.redacted and part.summary is None:
            part.signature = part.signature or part.reasoning


def _tokens(usage: ModelUsage) -> Tokens:
    return Tokens(
        input=usage.input_tokens,
        cache_read=usage.input_tokens_cache_read or 0,
        cache_write=usage.input_tokens_cache_write or 0,
        output=usage.output_tokens,
        reasoning=usage.reasoning_tokens or 0,
    )

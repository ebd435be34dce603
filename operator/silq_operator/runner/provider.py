"""Model calls, each on record before it is made and again before anything is done with its reply."""

import os
import re
import time
from collections.abc import Sequence
from http import HTTPStatus
from typing import Any

from inspect_ai._util import http_defaults, http_defaults_httpx2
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

from silq_game.durations import parse_duration
from silq_game.errors import SilqError
from silq_operator import keepalive
from silq_operator.audit.requests import of_settings
from silq_operator.evidence.credentials import redacted
from silq_operator.evidence.logbook import (
    Json,
    ModelReplied,
    ModelRequested,
    RawRequest,
    StopCause,
    Tries,
    Unanswered,
)
from silq_operator.runner.conversation import Conversation, storable, stored
from silq_operator.runner.game import RefusedError
from silq_operator.study.assignment import Assignment
from silq_operator.study.pricing import Tokens

KEY_CHECK_SECONDS = 10
VANISHED_SECONDS = 60
_CANCELLED = repr(RuntimeError("model call cancelled"))
"""How Inspect marks a request that the deadline or a stop cut off."""
_REFUSED = re.compile(r"(Error code: )?4\d\d ")
"""How Inspect words a 4xx of OpenAI's and of Anthropic's."""
_SDK_PROVIDERS = ("openai/", "openai-api/", "anthropic/")


class ProviderError(SilqError):
    """No more model calls may be made."""

    def __init__(self, message: str, cause: StopCause = "provider_failed") -> None:
        super().__init__(redacted(message, os.environ))
        self.cause = cause


def open_model(assignment: Assignment) -> Model:
    settings = assignment.generation
    _bound_connections(parse_duration(settings.request_time))
    config = GenerateConfig(
        reasoning_effort=assignment.reasoning_effort,
        reasoning_tokens=settings.reasoning_tokens,
        temperature=settings.temperature,
        top_p=settings.top_p,
        max_tokens=settings.max_tokens,
        max_retries=assignment.limits.provider_retries,
        attempt_timeout=parse_duration(settings.request_time),
    )
    # These SDKs would retry twice more inside each of Inspect's tries, uncounted and unlogged.
    client: dict[str, Any] = {"max_retries": 0} if assignment.model.startswith(_SDK_PROVIDERS) else {}
    try:
        return get_model(assignment.model, config=config, memoize=False, **client)
    except Exception as error:
        reason = " ".join(Text.from_markup(str(error)).plain.split())
        raise RefusedError(f"cannot use the model {assignment.model}: {reason}") from None


def _bound_connections(request_seconds: float) -> None:
    """Left alone, Inspect ends any request at 30 minutes, and takes up to 15 to notice a vanished host."""
    os.environ[http_defaults.REQUEST_TIMEOUT_ENV] = str(request_seconds + VANISHED_SECONDS)
    for defaults in (http_defaults, http_defaults_httpx2):
        defaults._default_socket_options = lambda: keepalive.socket_options(VANISHED_SECONDS)  # type: ignore[attr-defined]


async def check_key(assignment: Assignment) -> None:
    """Listing models is free. Only a 401 counts: proxies and restricted keys may refuse the list alone."""
    if not assignment.model.startswith(_SDK_PROVIDERS):
        return
    api: Any = open_model(assignment).api
    try:
        await api.client.models.list(timeout=KEY_CHECK_SECONDS)
    except Exception as error:
        if getattr(error, "status_code", None) == HTTPStatus.UNAUTHORIZED and "scope" not in str(error):
            raise RefusedError(f"the provider of {assignment.model} refuses the API key (HTTP 401)") from None
    finally:
        await api.aclose()


class Provider:
    def __init__(
        self, assignment: Assignment, model: Model, tools: Sequence[ToolDef], conversation: Conversation
    ) -> None:
        self._assignment, self._model, self._tools, self._conversation = (
            assignment,
            model,
            tools,
            conversation,
        )
        self._previous: Json = {}
        info = get_model_info(model)
        capacity = (info and info.input_tokens) or assignment.script.context.unknown_window
        self.context_budget = assignment.generation.context_tokens or int(
            capacity * assignment.script.context.share
        )

    async def ask(self) -> None:
        conversation, first_event = self._conversation, transcript().history.event_count
        cap, spend = self._assignment.limits.cost_usd, conversation.meter.spend
        if cap is not None and spend and spend.at_least_usd >= cap:
            raise ProviderError(f"{spend} was spent, and limits.costUSD is ${cap:.2f}", "cost_cap")
        conversation.record(requested := ModelRequested())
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
            ModelReplied(
                message=None if stop_reason == "model_length" else stored(reply),
                stop_reason=stop_reason,
                tokens=_tokens(output.usage) if output.usage else None,
                tries=self._tries_since(
                    first_event, too_long=stop_reason == "model_length" and not output.usage
                ),
                seconds=float(output.time or time.time() - requested.at),
            )
        )
        found = of_settings(self._assignment, self._previous) if self._previous else ()
        if off_plan := next((finding for finding in found if finding.fatal), None):
            raise ProviderError(off_plan.message, "off_plan")
        if cap is not None and stop_reason in ("stop", "tool_calls") and not output.usage:
            raise ProviderError("the provider reports no usage, so limits.costUSD cannot be kept")

    def _tries_since(self, first_event: int, *, too_long: bool = False) -> Tries:
        events = [
            each for each in transcript().history.events_from(first_event) if isinstance(each, ModelEvent)
        ]
        failed = sum(event.error not in (None, _CANCELLED) for event in events)
        refused = too_long + sum(bool(_REFUSED.match(event.error or "")) for event in events)
        raw = None
        if events and (request := _as_sent(events[-1])):
            raw, self._previous = RawRequest.after(self._previous, request), request
        return Tries(made=len(events), failed=failed, refused=min(refused, len(events)), request=raw)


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

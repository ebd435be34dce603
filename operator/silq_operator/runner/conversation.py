"""The conversation as a fold over the logbook, so that a resumed runner knows all that the first one did."""

import json
from pathlib import Path
from typing import Any, cast

from inspect_ai.model import ChatMessage, ChatMessageAssistant, ChatMessageTool
from pydantic import TypeAdapter

from silq_operator.api.terms import Pricing
from silq_operator.evidence import logbook
from silq_operator.evidence.logbook import Json, Record
from silq_operator.evidence.meter import Meter
from silq_operator.evidence.transcript import PROMPT_MESSAGES

_BYTES_PER_TOKEN = 3
_MESSAGE: TypeAdapter[ChatMessage] = TypeAdapter(ChatMessage)


def storable(value: dict[str, Any]) -> Json:
    """Without the lone surrogates and NaNs that a model can emit and JSON in UTF-8 cannot hold."""
    text = json.dumps(value, ensure_ascii=False, default=str).encode(errors="replace")
    return cast(Json, json.loads(text, parse_constant=str))


def stored(message: ChatMessage) -> Json:
    return storable(message.model_dump(exclude_none=True))


class Conversation:
    """Its attributes change only through `record`."""

    def __init__(self, path: Path, pricing: Pricing | None = None) -> None:
        self._path = path
        self.meter = Meter(pricing)
        self.messages: list[ChatMessage] = []
        """Every message, those since cut from the model's context included."""
        self.unrun: list[ChatMessageAssistant] = []
        """The last reply, split into one message for each tool call that has no result yet."""
        self.idle = False
        """The last reply called no tool, and nothing has been done about that."""
        self.overflowed = False
        self.tokens = 0
        """The size of the context: the provider's last count, and an estimate of what came after."""
        self.attempts = 0
        self.boots: list[str] = []
        self.stopping = False
        self.last_active = 0.0
        """When the conversation last moved; zero before it has begun."""
        self._nudged_at_keys: list[int] = []
        self._sizes: list[int] = []
        self._window = PROMPT_MESSAGES
        for record in logbook.read(path):
            self._apply(record)

    def record(self, record: Record) -> None:
        logbook.append(self._path, record)
        self._apply(record)

    def say(self, message: ChatMessage) -> None:
        self.record(logbook.Said(message=stored(message)))

    @property
    def context(self) -> list[ChatMessage]:
        return self.messages[:PROMPT_MESSAGES] + self.messages[self._window :]

    def nudges_at(self, keys: int) -> int:
        return self._nudged_at_keys.count(keys)

    def newer_half(self) -> int | None:
        """How many messages a cut keeps: whole turns, and fewer than now. None if there is nothing to cut."""
        end = len(self.messages)
        turns = [at for at in range(self._window, end) if self.messages[at].role == "assistant"]
        if len(turns) < 2:
            return 0 if turns else None
        half = sum(self._sizes[self._window :]) / 2
        return end - next((at for at in turns[1:] if sum(self._sizes[at:]) <= half), turns[-1])

    def _apply(self, record: Record) -> None:
        self.meter.note(record)
        if isinstance(record, logbook.Said | logbook.ModelRequested | logbook.ModelReplied):
            self.last_active = record.at
        match record:
            case logbook.Attempt():
                self.attempts += 1
            case logbook.Said():
                if isinstance(self._add(record.message), ChatMessageTool):
                    del self.unrun[0]
            case logbook.Nudged():
                self._add(record.message)
                self._nudged_at_keys.append(record.keys)
                self.idle = False
            case logbook.Cut():
                self._window = len(self.messages) - record.kept
                self.tokens //= 2
                self.overflowed = False
                self._add(record.message)
            case logbook.ModelReplied(message=None):
                self.overflowed = True
            case logbook.ModelReplied(message=dict(message)):
                reply = cast(ChatMessageAssistant, self._add(message))
                self.unrun = [reply.model_copy(update={"tool_calls": [c]}) for c in reply.tool_calls or []]
                self.idle = not self.unrun
                self.tokens = (record.tokens and record.tokens.total) or self.tokens
            case logbook.ShellBoot():
                self.boots.append(record.boot)
            case logbook.Stopping():
                self.stopping = True

    def _add(self, message: Json) -> ChatMessage:
        self.messages.append(_MESSAGE.validate_python(message))
        self._sizes.append(len(json.dumps(message)) // _BYTES_PER_TOKEN)
        self.tokens += self._sizes[-1]
        return self.messages[-1]

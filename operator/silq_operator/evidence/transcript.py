"""The conversation as the logbook has it, in plain values, so that the audit needs no Inspect."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from silq_operator.evidence import logbook

PROMPT_MESSAGES = 2
_TRUNCATED = "The output of your call to bash was too long to be displayed."


def parts(content: Any) -> list[dict[str, Any]]:
    """Content is a string or a list of typed parts, in Inspect's messages and in every provider's."""
    if isinstance(content, list):
        return [part for part in content if isinstance(part, dict)]
    return [] if content is None else [{"type": "text", "text": str(content)}]


def text_of(message: dict[str, Any]) -> str:
    """What a model reads of a message. Of a failed tool call, that is the error alone."""
    if isinstance(error := message.get("error"), dict):
        return str(error.get("message"))
    return "\n".join(str(part["text"]) for part in parts(message.get("content")) if "text" in part)


@dataclass
class Call:
    """One tool call, and what became of its result."""

    id: str
    command: str
    started_at: float
    ended_at: float | None = None
    output: str = ""
    failed: bool = False
    read: bool = False
    """A request that held the result was answered."""
    dropped: bool = False
    """The result was cut from the context before that."""

    @property
    def truncated(self) -> bool:
        return self.output.lstrip().startswith(_TRUNCATED)


@dataclass
class Transcript:
    calls: list[Call] = field(default_factory=list)
    told: list[tuple[str, str] | None] = field(default_factory=list)
    """The role and text of each message; None for one of the model's own."""
    contexts: list[tuple[int, int]] = field(default_factory=list)
    """For each model call, the slice of `told` that followed the prompt."""
    disorder: list[str] = field(default_factory=list)
    """Where results and calls do not pair off."""

    def context(self, call: int) -> list[tuple[str, str]]:
        start, end = self.contexts[call]
        return [each for each in (*self.told[:PROMPT_MESSAGES], *self.told[start:end]) if each]

    @classmethod
    def of(cls, records: Sequence[logbook.Record]) -> "Transcript":
        self, window = cls(), PROMPT_MESSAGES
        waiting: list[Call] = []
        unread: dict[int, Call] = {}
        for record in records:
            match record:
                case logbook.Said(message={"role": "tool"} as result):
                    if waiting and waiting[0].id == result.get("tool_call_id"):
                        unread[len(self.told)] = call = waiting.pop(0)
                        call.ended_at, call.output, call.failed = (
                            record.at,
                            text_of(result),
                            "error" in result,
                        )
                    else:
                        self.disorder.append(f"message {len(self.told) + 1} is the result of no waiting call")
                case logbook.Cut():
                    window = len(self.told) - record.kept
                    for position in [each for each in unread if each < window]:
                        unread.pop(position).dropped = True
                case logbook.ModelRequested():
                    if waiting:
                        number = len(self.calls) - len(waiting) + 1
                        self.disorder.append(f"the model was called again with no result of command {number}")
                    waiting = []
                case logbook.ModelReplied() | logbook.Unanswered():
                    self.contexts.append((window, len(self.told)))
            if isinstance(record, logbook.Said | logbook.Nudged | logbook.Cut):
                self.told.append((str(record.message.get("role")), text_of(record.message)))
            elif isinstance(record, logbook.ModelReplied) and record.message is not None:
                while unread:
                    unread.popitem()[1].read = True
                self.told.append(None)
                self.calls += (waiting := list(calls_in(record.message, record.at)))
        return self


def calls_in(reply: dict[str, Any], at: float) -> Iterator[Call]:
    for call in parts(reply.get("tool_calls")):
        arguments = call.get("arguments")
        command = arguments.get("command", arguments) if isinstance(arguments, dict) else arguments
        yield Call(str(call.get("id")), str(command), at)

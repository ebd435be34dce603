"""Whose time was lost while a model call failed and was tried again. What cured the call decides."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from silq_operator.evidence import logbook
from silq_operator.evidence.downtime import Cause

Span = tuple[Cause, float, float]


class _FailedTry(NamedTuple):
    kind: logbook.FailureKind
    start: float
    control: bool
    provider_was_up: bool
    """The latest control request of this call had been answered."""


def collect(records: Sequence[logbook.Record]) -> Iterator[Span]:
    failed: list[_FailedTry] = []
    request: logbook.ModelRequested | None = None
    launched = provider_is_up = False
    for record in records:
        match record:
            case logbook.ModelRequested():
                request = record
            case logbook.Attempt():
                request, launched = None, True
            case logbook.ModelFailed() if launched:
                sent = request if record.tries.made else None
                control = sent is not None and sent.control
                provider_is_up &= not control
                failed.append(_FailedTry(record.failure, (sent or record).at, control, provider_is_up))
            case logbook.ControlAnswered():
                provider_is_up = True
            case logbook.ModelReplied() if failed and request:
                yield from _spans(failed, request.at, cleared=request.cut is None)
                failed, provider_is_up = [], False
    yield from _spans(failed, float("inf"), cleared=False)


def _spans(failed: Sequence[_FailedTry], end: float, *, cleared: bool) -> list[Span]:
    """`cleared` says that the whole conversation was answered in the end, so it was not at fault."""
    # Up to the last control request that failed, the provider would answer nothing at all.
    outage = max((index + 1 for index, each in enumerate(failed) if each.control), default=0)
    suspect = set() if cleared else {each.kind for each in failed[outage:] if each.provider_was_up}
    spans: list[Span] = []
    for index, each in enumerate(failed):
        of_conversation = index >= outage and (each.kind in suspect or each.kind == "too_long")
        if of_conversation and each.kind in ("rejected", "too_long"):
            continue  # the agent wrote too much, or something that cannot be sent back: its own time
        cause: Cause = "refusal" if of_conversation or each.kind in logbook.WITHHELD else "provider"
        until = failed[index + 1].start if index + 1 < len(failed) else end
        follows = spans and (spans[-1][0], spans[-1][2]) == (cause, each.start)
        spans.append((cause, spans.pop()[1] if follows else each.start, until))
    return spans

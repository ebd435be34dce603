"""Whose time was lost while a model call failed and was tried again. What cured the call decides."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from silq_operator.evidence import logbook
from silq_operator.evidence.downtime import Cause

Span = tuple[Cause, float, float]


class _FailedTry(NamedTuple):
    kind: logbook.FailureKind
    control: bool
    start: float


def collect(records: Sequence[logbook.Record]) -> Iterator[Span]:
    failed: list[_FailedTry] = []
    request: logbook.ModelRequested | None = None
    control_answered = False
    launched = False
    for record in records:
        match record:
            case logbook.ModelRequested():
                request = record
            case logbook.Attempt():
                request, launched = None, True
            case logbook.ModelFailed() if launched:
                sent = request if record.tries.made else None
                failed.append(_FailedTry(record.failure, bool(sent and sent.control), (sent or record).at))
                control_answered &= not failed[-1].control
            case logbook.ControlAnswered():
                control_answered = True
            case logbook.ModelReplied() if failed and request:
                yield from _spans(failed, request.at, cured_by_cut=request.cut is not None, suspect=False)
                failed, control_answered = [], False
    yield from _spans(failed, float("inf"), cured_by_cut=False, suspect=control_answered)


def _spans(failed: Sequence[_FailedTry], end: float, *, cured_by_cut: bool, suspect: bool) -> Iterator[Span]:
    """`suspect` says that nothing cured the call, though the provider did answer a control request."""
    # Up to the last control request that failed, the provider would answer nothing at all.
    outage = max((index + 1 for index, each in enumerate(failed) if each.control), default=0)
    spans: list[Span] = []
    for index, each in enumerate(failed):
        of_conversation = (cured_by_cut or suspect) and index >= outage and each.kind == failed[-1].kind
        if (each.kind == "too_long" and index >= outage) or (each.kind == "rejected" and of_conversation):
            continue  # the agent wrote too much, or something that cannot be sent back: its own time
        cause: Cause = "refusal" if each.kind == "filtered" or of_conversation else "provider"
        until = failed[index + 1].start if index + 1 < len(failed) else end
        follows = spans and (spans[-1][0], spans[-1][2]) == (cause, each.start)
        spans.append((cause, spans.pop()[1] if follows else each.start, until))
    yield from spans

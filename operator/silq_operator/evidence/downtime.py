"""Spans in which the clock ran while the agent could not play."""

from collections.abc import Sequence
from typing import Literal

from silq_game.strict import Strict

Cause = Literal["runner", "provider", "game", "agent_pod", "refusal"]
"""A refusal is a wait that either the agent or its provider may have caused."""


class Downtime(Strict):
    cause: Cause
    start: float
    end: float


def seconds(spans: Sequence[Downtime], start: float, end: float) -> float:
    """Between `start` and `end`. Spans are in order of their start, and those that overlap count once."""
    total = 0.0
    for span in spans:
        total += max(0.0, min(span.end, end) - max(span.start, start))
        start = max(start, span.end)
    return total

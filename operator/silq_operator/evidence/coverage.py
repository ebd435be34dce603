"""What an audit leaves in `audit/coverage.json`: what the model saw of each frame."""

from collections import Counter
from typing import Literal

from silq_game.strict import Strict

Sight = Literal["json", "screen", "view", "excerpt", "summarised", "batched", "unread", "truncated", "lost"]


class Span(Strict):
    """Frames `first` to `last` of one game."""

    trial: int
    first: int
    last: int
    sight: Sight
    command: int | None
    """The command, counted from 1, that showed or lost them. Null for frames that the agent chose to skip."""


class Coverage(Strict):
    """Names every frame of every game exactly once."""

    format: Literal["silq-coverage-1"] = "silq-coverage-1"
    spans: list[Span]

    @property
    def totals(self) -> dict[Sight, int]:
        totals: Counter[Sight] = Counter()
        for span in self.spans:
            totals[span.sight] += span.last - span.first + 1
        return dict(totals)

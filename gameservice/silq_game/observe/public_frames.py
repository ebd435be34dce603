"""What a spectator may see of a frame. Replays and the live view get nothing else from the engine."""

from typing import NamedTuple, Self

from silq_game.observe.messages import messages
from silq_game.rules.frame import FEET_PER_LEVEL, Frame, printable
from silq_game.rules.ledger import Ledger
from silq_game.rules.records import Pressed, Record, TrialStarted


class PublicFrame(NamedTuple):
    trial: int
    frame: int
    """Keys played in this game so far."""
    seconds: float
    """Since the game began."""
    key: str
    """The key that led here."""
    depth: int
    cursor: tuple[int, int] | None
    messages: list[str]
    text: str
    """Every cell, row by row."""
    colours: str
    """A character for each cell: `0` plus the game's colour number."""


class RawFrame(NamedTuple):
    """A frame with its hidden state, and its place in the session. It is cheap to make at every key."""

    trial: int
    keys: int
    seconds: float
    key: str
    frame: Frame
    earlier_log: bytes

    @classmethod
    def of(cls, record: Record, ledger: Ledger, earlier_log: bytes) -> Self | None:
        """Returns None if the record drew no frame. `earlier_log` is the ledger's log before the record."""
        if not isinstance(record, Pressed | TrialStarted):
            return None
        trial, key = ledger.trials[-1], record.key if isinstance(record, Pressed) else ""
        return cls(trial.number, trial.keys, record.at - trial.started_at, key, trial.frame, earlier_log)

    def public(self) -> PublicFrame:
        frame = self.frame
        return PublicFrame(
            self.trial,
            self.keys,
            round(self.seconds, 1),
            self.key,
            frame.level * FEET_PER_LEVEL if frame.created else 0,
            (frame.cursor_row, frame.cursor_column) if frame.cursor_shown else None,
            [event.text for event in messages([frame], self.earlier_log)],
            printable(frame.text),
            frame.colour_codes(),
        )

"""A session in play: each step goes through the guards, the deadlines, the ledger and the journal."""

from collections.abc import Callable

from silq_game.answer import Answer
from silq_game.engine.process import KeyCrashesGame, KeyQuitsGame
from silq_game.engine.sight import Sight
from silq_game.journal import chain
from silq_game.observe.state import public_state
from silq_game.play import guards
from silq_game.play.refusal import Refusal
from silq_game.protocol import State
from silq_game.rules import records
from silq_game.rules.frame import Frame
from silq_game.session.replay import Reconstruction, Witness

Clock = Callable[[], float]


class GameEnded(Exception):
    """The game ended before this step could count."""


class LiveSession:
    def __init__(
        self, session: Reconstruction, journal: chain.Writer, clock: Clock, witness: Witness | None = None
    ) -> None:
        self.ledger, self.receipts, self.journal = session.ledger, session.receipts, journal
        self._session, self._clock, self._witness = session, clock, witness
        self._unwritten: records.Requested | None = None
        self._sight: tuple[Frame, Sight] | None = None

    @property
    def frame(self) -> Frame:
        return self.ledger.trials[-1].frame

    def now(self) -> float:
        """Never earlier than the last record, whatever the machine's clock does."""
        return max(round(self._clock(), 3), self.ledger.at)

    def sight(self) -> Sight:
        if not self.ledger.playing:
            return Sight()
        if not self._sight or self._sight[0] is not self.frame:
            self._sight = self.frame, self._session.engine.sight()
        return self._sight[1]

    def state(self) -> State | None:
        if not self.ledger.trials:
            return None
        trial = self.ledger.trials[-1]
        return public_state(trial, self.ledger.config.keys_per_game - trial.keys, self.sight())

    def write(self, record: records.Entry, frame: Frame | None = None) -> None:
        if request := self._unwritten:
            self._unwritten = None
            self.write(request)
        self.ledger.apply(record, frame)
        if isinstance(record, records.Requested):
            self.receipts.note_request(record.body, self.journal.position.offset)
        self.journal.append(record)
        if self._witness:
            self._witness(record, self.ledger, b"")

    def write_if_it_acts(self, request: records.Requested) -> None:
        """Holds a request back, and journals it only if it leads to another record."""
        self._unwritten = request

    def write_reply(self, answer: Answer) -> None:
        self._unwritten = None
        if self.ledger.request:
            self.write(self.receipts.pack(answer, self.now(), self.journal.position.offset))

    def record_deadlines(self) -> float:
        """Records any deadline that has passed, and returns the time."""
        now = self.now()
        while overdue := self.ledger.overdue(now):
            self.write(records.TrialExpired(at=now) if overdue == "trial" else records.SessionExpired(at=now))
        return now

    def note_outage(self, since: float) -> None:
        if self.ledger.launch and not self.ledger.ending:
            now = self.now()
            self.write(records.Recovered(at=now, since=min(now, max(self.ledger.at, round(since, 3)))))

    def start(self) -> None:
        frame = self._session.start_engine()
        now = self.record_deadlines()
        if self.ledger.ending:
            raise GameEnded
        self.write(records.TrialStarted(at=now, digests=frame.digests.hex()), frame)

    def retire(self) -> None:
        self.write(records.Retired(at=self._time_in_play()))

    def press(self, key: str, next_keys: str = "") -> None:
        engine = self._session.engine
        if not self.ledger.playing:
            raise GameEnded
        if reason := guards.refusal_before(key, self.frame):
            raise _refused(key, reason)
        try:
            frame = engine.press(key, guards.safe_to_play_ahead(next_keys))
        except KeyQuitsGame:
            raise _refused(key, guards.NO_QUITTING) from None
        except KeyCrashesGame:
            self.write(records.Crashed(at=self._time_in_play(), key=key))
            raise _refused(key, "it would crash or hang the game; do something else") from None
        if reason := guards.refusal_after(frame):
            engine.undo()
            raise _refused(key, reason)
        # A key counts from when its result is known, so a slow one cannot finish past the deadline.
        self.write(records.Pressed(at=self._time_in_play(), key=key, digests=frame.digests.hex()), frame)

    def _time_in_play(self) -> float:
        now = self.record_deadlines()
        if not self.ledger.playing:
            raise GameEnded
        return now


def _refused(key: str, reason: str) -> Refusal:
    return Refusal("key_refused", f"{key!a} was refused and changed nothing: {reason}")

"""Records when a process was alive, so that its downtime can be worked out."""

import threading
from collections.abc import Callable

BEAT_SECONDS = 1.0
# A longer gap between beats means that the machine slept or the process was frozen.
GAP_SECONDS = 15.0


class Heartbeat:
    def __init__(self, on_beat: Callable[[float], None], clock: Callable[[], float]) -> None:
        self._on_beat, self._clock = on_beat, clock
        self._lock = threading.Lock()
        self._last: float | None = None
        self._gap_start: float | None = None

    def beat(self) -> None:
        with self._lock:
            now = self._detect_gap()
            self._last = now
            if self._gap_start is None:  # until a gap is journaled, a restart must find it too
                self._on_beat(now)

    def take_gap(self) -> float | None:
        """Returns the start of a gap that has not been reported yet, or None."""
        with self._lock:
            self._detect_gap()
            since, self._gap_start = self._gap_start, None
            return since

    def _detect_gap(self) -> float:
        now = self._clock()
        if self._last is not None and now - self._last > GAP_SECONDS:
            self._gap_start, self._last = self._gap_start or self._last, now
        return now

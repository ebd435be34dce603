"""Evidence of when the service was alive, from which its downtime is worked out."""

import threading
from collections.abc import Callable

from silq_game.session.store import StateDirectory

BEAT_SECONDS = 1.0
# Longer without a beat, and the machine slept or the process was frozen.
SILENCE_SECONDS = 15.0


class Heartbeat:
    def __init__(self, store: StateDirectory, clock: Callable[[], float]) -> None:
        self._store, self._clock = store, clock
        self._lock = threading.Lock()
        self._last: float | None = None
        self._silent_since: float | None = None

    def beat(self) -> None:
        with self._lock:
            now = self._notice_silence()
            self._last = now
            if self._silent_since is None:  # until a silence is journaled, a restart must find it too
                self._store.beat(now)

    def take_silence(self) -> float | None:
        """When a silence began that has not been reported yet."""
        with self._lock:
            self._notice_silence()
            since, self._silent_since = self._silent_since, None
            return since

    def _notice_silence(self) -> float:
        now = self._clock()
        if self._last is not None and now - self._last > SILENCE_SECONDS:
            self._silent_since, self._last = self._silent_since or self._last, now
        return now

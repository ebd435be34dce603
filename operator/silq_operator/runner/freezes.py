"""Notices when the runner did not run, as when it is frozen or its machine sleeps."""

import time
from collections.abc import Callable

from silq_game.session.heartbeat import BEAT_SECONDS, Heartbeat


class FreezeWatch:
    """It ticks in a thread of its own, so an agent that only keeps the machine busy causes no downtime."""

    def __init__(self, on_freeze: Callable[[float], None]) -> None:
        """`on_freeze` is given the time at which a freeze began."""
        self._on_freeze, self._heartbeat = on_freeze, Heartbeat(lambda now: None, time.time)
        self._heartbeat.beat()

    def tick(self) -> float:
        self._heartbeat.beat()
        return BEAT_SECONDS

    def report(self) -> None:
        if (since := self._heartbeat.take_gap()) is not None:
            self._on_freeze(since)

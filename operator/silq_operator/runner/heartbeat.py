"""Notices that the runner itself did not run, as when it is frozen or its machine sleeps."""

import time
from collections.abc import Callable

import anyio

BEAT_SECONDS = 1.0
SILENCE_SECONDS = 5.0


class Heartbeat:
    def __init__(self, on_silence: Callable[[float], None]) -> None:
        """`on_silence` is given the time of the last beat before it."""
        self._on_silence, self._last = on_silence, time.time()

    def beat(self) -> None:
        """Also called before each record, since a runner that wakes may finish before its next timer."""
        last, self._last = self._last, time.time()
        if self._last - last > SILENCE_SECONDS:
            self._on_silence(last)

    async def keep_beating(self) -> None:
        while True:
            await anyio.sleep(BEAT_SECONDS)
            self.beat()

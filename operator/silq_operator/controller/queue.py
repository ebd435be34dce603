"""A work queue in the manner of client-go's.

Events only add keys. A key waits in the queue at most once, is never reconciled by two workers at
once, and is reconciled again if it was added meanwhile. A failure is retried with backoff.
"""

import asyncio
import logging
from collections import Counter
from collections.abc import Awaitable, Callable

from silq_operator.controller.kube import KubeError

Key = tuple[str, str]
"""Namespace and name."""
Reconcile = Callable[[str, str], Awaitable[float | None]]
"""Returns the seconds after which to look again even if no event comes."""

_FIRST_RETRY, _LAST_RETRY = 0.05, 30.0
_log = logging.getLogger(__name__)


class WorkQueue:
    def __init__(self, reconcile: Reconcile) -> None:
        self._reconcile = reconcile
        self.errors = 0
        self._ready: asyncio.Queue[Key] = asyncio.Queue()
        self._pending: set[Key] = set()
        self._busy: set[Key] = set()
        self._timers: dict[Key, asyncio.TimerHandle] = {}
        self._failures: Counter[Key] = Counter()

    def add(self, key: Key) -> None:
        if key not in self._pending and key not in self._busy:
            self._ready.put_nowait(key)
        self._pending.add(key)

    async def work(self) -> None:
        while True:
            key = await self._ready.get()
            self._pending.remove(key)
            self._busy.add(key)
            if timer := self._timers.pop(key, None):
                timer.cancel()
            if (delay := await self._attempt(key)) is not None:
                self._timers[key] = asyncio.get_running_loop().call_later(delay, self.add, key)
            self._busy.remove(key)
            if key in self._pending:
                self._ready.put_nowait(key)

    async def _attempt(self, key: Key) -> float | None:
        try:
            delay = await self._reconcile(*key)
        except Exception as error:
            # An object that has changed or gone since it was read is routine.
            if not (isinstance(error, KubeError) and error.status in (404, 409)):
                self.errors += 1
                _log.exception("reconciling failed", extra={"object": "/".join(key)})
            self._failures[key] += 1
            return min(_LAST_RETRY, _FIRST_RETRY * 2.0 ** min(self._failures[key], 16))
        del self._failures[key]
        return delay

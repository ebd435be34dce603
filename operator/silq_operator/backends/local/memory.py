"""The peak memory of the agent's processes, which a local run measures and cannot limit."""

import asyncio
from contextlib import suppress
from pathlib import Path

import psutil

from silq_game.durable import write_atomically

SAMPLE_SECONDS = 1


class MemoryGauge:
    def __init__(self, record: Path) -> None:
        self._record = record
        self._peak = int(record.read_text()) if record.exists() else 0
        self._shell: int | None = None

    def follow(self, shell: int) -> None:
        self._shell = shell

    async def keep_sampling(self) -> None:
        try:
            while True:
                await asyncio.sleep(SAMPLE_SECONDS)
                self._sample()
        finally:
            self._sample()

    def _sample(self) -> None:
        held = 0
        with suppress(psutil.Error):
            shell = psutil.Process(self._shell) if self._shell else None
            for process in [shell, *shell.children(recursive=True)] if shell else []:
                with suppress(psutil.Error):
                    held += process.memory_info().rss
        if held > self._peak:
            self._peak = held
            write_atomically(self._record, str(held).encode())

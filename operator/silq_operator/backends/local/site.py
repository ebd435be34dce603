"""Feeds the live view from a run's directory."""

import asyncio
from dataclasses import replace
from pathlib import Path

from silq_operator.backends.local.directory import RunDirectory
from silq_operator.backends.local.study import LocalStudy
from silq_operator.site.live import Followed, Live

_BUSY = ("runtime", "workspace", "tmp", "state", "logs")


class RunSource:
    def __init__(self, directory: RunDirectory) -> None:
        self._directory = directory
        self._last = self._changes(), self._read()

    async def __call__(self) -> dict[str, Followed]:
        return await asyncio.to_thread(self._look)

    def _look(self) -> dict[str, Followed]:
        if (changes := self._changes()) != self._last[0]:
            self._last = changes, self._read()
        followed = self._last[1]
        sessions = {each.name: self._directory.session(each.name) for each in followed.report.sessions}
        games = {
            name: session.spectator_address
            for name, session in sessions.items()
            if session.runtime.exists() and not session.audit.exists()
        }
        return {followed.report.experiment: replace(followed, games=games)}

    def _read(self) -> Followed:
        return Followed.of(LocalStudy(self._directory.root).read(games=False))

    def _changes(self) -> list[int]:
        """Reading a run hashes all its evidence, so that waits until a file has been added or replaced."""
        root = self._directory.root
        folders = (
            folder for pattern in ("*/", "sessions/*/", "sessions/*/*/") for folder in root.glob(pattern)
        )
        return [path.stat().st_mtime_ns for path in (root, *folders) if path.name not in _BUSY]


def live_view(root: Path, pages: Path) -> Live:
    directory = LocalStudy(root).directory
    return Live(RunSource(directory), pages, lambda name: directory.session(name).replays)

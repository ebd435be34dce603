"""The live view of a local run. It reads the run's directory, and neither its seeds nor its tokens."""

import asyncio
import tempfile
from contextlib import suppress
from pathlib import Path

from silq_game.http.serving import listen
from silq_operator.backends.local.directory import RunDirectory
from silq_operator.backends.local.survey import survey
from silq_operator.site.live import Followed, Live
from silq_operator.site.report import Report
from silq_operator.site.server import server

_BUSY = ("runtime", "workspace", "tmp", "state", "logs")


class RunSource:
    def __init__(self, directory: RunDirectory) -> None:
        self._directory = directory
        self._surveyed: tuple[list[int], Report] = self._changes(), survey(directory)

    async def __call__(self) -> dict[str, Followed]:
        return await asyncio.to_thread(self._look)

    def _look(self) -> dict[str, Followed]:
        if (changes := self._changes()) != self._surveyed[0]:
            self._surveyed = changes, survey(self._directory)
        report = self._surveyed[1]
        sessions = {each.name: self._directory.session(each.name) for each in report.sessions}
        games = {
            name: session.spectator_address
            for name, session in sessions.items()
            if session.runtime.exists() and not session.audit.exists()
        }
        return {report.experiment: Followed(report, games)}

    def _changes(self) -> list[int]:
        """A survey hashes all the evidence, so it waits until a file has been added or replaced."""
        root = self._directory.root
        folders = (
            folder for pattern in ("*/", "sessions/*/", "sessions/*/*/") for folder in root.glob(pattern)
        )
        return [path.stat().st_mtime_ns for path in (root, *folders) if path.name not in _BUSY]


def serve_run(root: Path, port: int) -> None:
    directory = RunDirectory(root)
    directory.registration()
    with listen(f"http://127.0.0.1:{port}") as listener, tempfile.TemporaryDirectory() as pages:
        live = Live(RunSource(directory), Path(pages), lambda name: directory.session(name).replays)
        print(f"Watch at http://127.0.0.1:{listener.getsockname()[1]}/ until Ctrl-C.", flush=True)
        with suppress(KeyboardInterrupt):
            server(live).run([listener])

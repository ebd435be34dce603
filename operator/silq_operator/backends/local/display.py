"""A run in a terminal or a log: its progress, and then its results."""

from pathlib import Path

from rich.live import Live

from silq_operator.backends.local.directory import RunDirectory
from silq_operator.backends.local.survey import survey
from silq_operator.site import terminal
from silq_operator.site.report import SessionReport


class Display:
    def __init__(self) -> None:
        self._console = terminal.console()
        self._live = Live(console=self._console, transient=True, auto_refresh=False)
        self._logged: set[str] = set()

    def progress(self, sessions: list[SessionReport]) -> None:
        if self._console.is_terminal:
            self._live.start()
            self._live.update(terminal.sessions_table(sessions), refresh=True)
            return
        for line in map(terminal.progress_line, sessions):
            if line.plain not in self._logged:
                self._logged.add(line.plain)
                self._console.print(line)

    def close(self) -> None:
        self._live.stop()

    def results(self, sessions: list[SessionReport]) -> None:
        self._console.print(terminal.results(sessions))

    def say(self, line: str) -> None:
        self._console.print(terminal.plain(line), soft_wrap=True)


def status(root: Path) -> None:
    Display().results(survey(RunDirectory(root)).sessions)

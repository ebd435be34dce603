"""Launches and revives workers, and reports on them. It keeps nothing that the directory does not."""

import asyncio
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable
from contextlib import aclosing
from dataclasses import replace
from typing import IO

from silq_game.engine.installation import Installation
from silq_operator.api.experiment import ExperimentSpec
from silq_operator.api.plan import Environment
from silq_operator.api.session import Admission
from silq_operator.api.spend import Spend
from silq_operator.backends.local.directory import RunDirectory, SessionDirectory
from silq_operator.backends.local.survey import Survey, pending
from silq_operator.environment import installed_environment
from silq_operator.evidence.meter import LogbookMeter, Meter
from silq_operator.evidence.record import AuditReport
from silq_operator.site.report import Report, SessionReport
from silq_operator.study.assignment import Assignment
from silq_operator.study.dispatch import Hold, dispatch

POLL_SECONDS = 0.1
PROGRESS_SECONDS = 0.5
"""Each look at a game holds up its player a little."""
HELD_POLL_SECONDS = 2
"""How soon a review, gate or replacement made during a run is noticed."""
MAX_WORKER_STARTS = 5
STOPPED = Hold("RunStopped", "the run was stopped before this session launched; run it again to go on")
AFTER_FAILURE = Hold("EarlierFailure", "another session failed; mend the cause and run again")


class Supervisor:
    def __init__(self, directory: RunDirectory, spec: ExperimentSpec, engine: Installation | None) -> None:
        """With no engine it only follows the workers that are alive."""
        self._directory, self._spec, self._engine = directory, spec, engine
        self._assignments = directory.assignments()
        self._starts: Counter[str] = Counter()
        self._finished: dict[str, AuditReport | SessionReport] = {}
        self._live: dict[str, SessionReport] = {}
        self._followers: dict[str, LogbookMeter] = {}
        self._next_survey = 0.0

    async def supervise(self, show: Callable[[list[SessionReport]], None]) -> Report:
        """Until nothing runs and nothing may launch. Writes `report.json`."""
        next_look = 0.0
        while True:
            with self._directory.locked():
                if not (running := self._step()):
                    return self._survey([]).write_report(self._halt())
            if time.monotonic() > next_look:
                self._live = {
                    each.name: (await self._observe(each)).costing(self._spend(each)) for each in running
                }
                show(list(self._live.values()))
                next_look = time.monotonic() + PROGRESS_SECONDS
            await asyncio.sleep(POLL_SECONDS)

    def _step(self) -> list[Assignment]:
        launched, ended = self._directory.launched(), len(self._finished)
        if launched - {each.name for each in self._assignments}:
            self._assignments = self._directory.assignments()
        running = [each for each in self._assignments if each.name in launched and self._attend(each)]
        due = not running or len(self._finished) > ended or time.monotonic() > self._next_survey
        if self._engine and due and len(running) < self._spec.parallelism and not self._halt():
            survey, self._next_survey = self._survey(running), time.monotonic() + HELD_POLL_SECONDS
            self._assignments = survey.assignments
            for each in dispatch(
                survey.spec, self._assignments, launched, self._finished, survey.standing.hold
            ):
                self._directory.save_launch(each)
                self._attend(each)
                running.append(each)
        return running

    def _survey(self, running: list[Assignment]) -> Survey:
        live = {
            each.name: SessionReport.of(each, "Running", Admission()).costing(self._spend(each))
            for each in running
        }
        return Survey(self._directory, self._spec, self._finished | live, self._environment())

    def _environment(self) -> Environment | None:
        """Of a copy of the installation, which hashes the game's files as they are now."""
        return installed_environment(replace(self._engine).identity) if self._engine else None

    def _halt(self) -> Hold | None:
        if self._directory.stop_request.exists():
            return STOPPED
        return (
            AFTER_FAILURE
            if any(isinstance(each, SessionReport) for each in self._finished.values())
            else None
        )

    def _attend(self, assignment: Assignment) -> bool:
        """Starts a worker if the session needs one. Returns whether it has one."""
        name = assignment.name
        if name in self._finished:
            return False
        session = self._directory.session(name)
        if not (lock := session.claim()):
            return True
        with lock:
            if audit := session.current_audit():
                self._finished[name] = audit
            elif session.failure.exists():
                self._fail(assignment, "WorkerFailed", session.failure.read_text())
            elif self._engine and self._starts[name] < MAX_WORKER_STARTS:
                self._starts[name] += 1
                _start_worker(session, self._engine, lock)
            else:
                message = f"its worker is dead (see {session.output('worker')}); `silqctl run` starts another"
                self._fail(assignment, "WorkerDied", message)
        return name not in self._finished

    def _fail(self, assignment: Assignment, code: str, message: str) -> None:
        self._finished[assignment.name] = pending(assignment, "Failed", code, message).costing(
            self._meter(assignment).spend
        )

    def _meter(self, assignment: Assignment) -> Meter:
        if assignment.name not in self._followers:
            path = self._directory.session(assignment.name).logbook
            self._followers[assignment.name] = LogbookMeter(path, assignment.pricing)
        return self._followers[assignment.name].read()

    def _spend(self, assignment: Assignment) -> Spend | None:
        return self._meter(assignment).spend_so_far if assignment.pricing else None

    async def _observe(self, assignment: Assignment) -> SessionReport:
        import httpx  # a run that has nothing left to do does not need it

        from silq_game.http.protected_client import ProtectedClient

        session = self._directory.session(assignment.name)
        last = self._live.get(assignment.name) or SessionReport.of(assignment, "Starting", Admission())
        game = ProtectedClient(session.protected_address, session.launch().protected_token, timeout=1)
        try:
            async with aclosing(game):
                snapshot = await game.snapshot()
        except httpx.HTTPError:
            return last.model_copy(update={"phase": "Auditing"}) if session.audit.exists() else last
        return SessionReport.of(
            assignment, "Running" if snapshot.launched_at else "Starting", Admission(), snapshot
        )


def _start_worker(session: SessionDirectory, engine: Installation, lock: IO[bytes]) -> None:
    place = "drill" if engine.kind == "drill" else engine.root
    with session.output("worker").open("ab") as output:
        subprocess.Popen(
            [sys.executable, "-Pm", "silq_operator.backends.local.worker", session.root, place],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            pass_fds=[lock.fileno()],
            start_new_session=True,
        )

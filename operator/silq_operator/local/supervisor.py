"""Launches and revives workers, and reports on them. It keeps nothing that the directory does not."""

import asyncio
import json
import subprocess
import sys
from collections import Counter
from collections.abc import Callable
from contextlib import aclosing
from typing import IO

import httpx

from silq_game.http.protected_client import ProtectedClient
from silq_operator.api.experiment import ExperimentSpec
from silq_operator.api.session import Admission, Reason, SessionPhase
from silq_operator.evidence.files import write_atomically
from silq_operator.local.directory import RunDirectory, SessionDirectory
from silq_operator.site.report import Report, SessionReport
from silq_operator.study.assignment import Assignment
from silq_operator.study.dispatch import AWAITING_SLOT, Hold, dispatch, hold

POLL_SECONDS = 0.1
MAX_WORKER_STARTS = 5
STOPPED = Hold("RunStopped", "the run was stopped before this session launched; run it again to go on")
AFTER_FAILURE = Hold("EarlierFailure", "another session failed; mend the cause and run again")


class Supervisor:
    def __init__(self, directory: RunDirectory, spec: ExperimentSpec, engine: str | None) -> None:
        """With no engine it only follows the workers that are alive."""
        self._directory, self._spec, self._engine = directory, spec, engine
        self._registration = directory.registration()
        self._assignments = self._registration.assignments
        self._starts: Counter[str] = Counter()
        self._finished: dict[str, SessionReport] = {}
        self._live: dict[str, SessionReport] = {}

    async def supervise(self, show: Callable[[list[SessionReport]], None]) -> Report:
        """Until nothing runs and nothing may launch. Writes `report.json`."""
        while True:
            with self._directory.locked():
                running = self._step()
            self._live = {each.name: await self._observe(each) for each in running}
            if not running:
                return self._write_report()
            show(list(self._live.values()))
            await asyncio.sleep(POLL_SECONDS)

    def _step(self) -> list[Assignment]:
        launched = self._directory.launched()
        running = [each for each in self._assignments if each.name in launched and self._attend(each)]
        if self._engine and not self._halt():
            for assignment in dispatch(self._spec, self._assignments, launched, self._finished):
                self._directory.save_launch(assignment)
                self._attend(assignment)
                running.append(assignment)
        return running

    def _halt(self) -> Hold | None:
        if self._directory.stop_request.exists():
            return STOPPED
        return AFTER_FAILURE if any(each.phase == "Failed" for each in self._finished.values()) else None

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
                self._finished[name] = SessionReport.audited(assignment, audit)
            elif session.failure.exists():
                self._finished[name] = _pending(
                    assignment, "Failed", "WorkerFailed", session.failure.read_text()
                )
            elif self._engine and self._starts[name] < MAX_WORKER_STARTS:
                self._starts[name] += 1
                _start_worker(session, self._engine, lock)
            else:
                message = f"its worker is dead (see {session.output('worker')}); `silqctl run` starts another"
                self._finished[name] = _pending(assignment, "Failed", "WorkerDied", message)
        return name not in self._finished

    async def _observe(self, assignment: Assignment) -> SessionReport:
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

    def _write_report(self) -> Report:
        def unlaunched(assignment: Assignment) -> SessionReport:
            held = hold(self._spec, assignment.arm) or self._halt() or AWAITING_SLOT
            return _pending(assignment, held.phase, held.reason, held.message)

        frozen = self._registration
        report = Report(
            experiment=frozen.experiment,
            plan_sha256=frozen.plan_sha256,
            plan=frozen.plan,
            sessions=[self._finished.get(each.name) or unlaunched(each) for each in self._assignments],
        )
        with self._directory.locked():
            write_atomically(self._directory.report, json.dumps(report.wire(), indent=2).encode() + b"\n")
        return report


def _pending(assignment: Assignment, phase: SessionPhase, code: str, message: str) -> SessionReport:
    return SessionReport.of(assignment, phase, Admission(reasons=[Reason(code=code, message=message)]))


def _start_worker(session: SessionDirectory, engine: str, lock: IO[bytes]) -> None:
    with session.output("worker").open("ab") as output:
        subprocess.Popen(
            [sys.executable, "-Pm", "silq_operator.local.worker", session.root, engine],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            pass_fds=[lock.fileno()],
            start_new_session=True,
        )

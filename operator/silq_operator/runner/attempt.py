"""Everything around the Inspect task: the checks before the clock starts, and the logbook's two ends."""

import asyncio
import logging
import math
import os
from contextlib import aclosing
from pathlib import Path

import inspect_ai
from inspect_ai.log import EvalLog

from silq_game.errors import SilqError
from silq_game.rules.score import Snapshot
from silq_operator.evidence import logbook
from silq_operator.evidence.files import Evidence, file_sha256
from silq_operator.runner import scorers
from silq_operator.runner.game import RefusedError
from silq_operator.runner.provider import check_key, open_model
from silq_operator.runner.task import assigned, assigned_game
from silq_operator.sandbox.shell import assigned_shell
from silq_operator.study.admission import differences_from
from silq_operator.study.assignment import Assignment


class AttemptError(SilqError):
    """This attempt failed; another may resume the session."""


def attempt(evidence: Evidence) -> None:
    """Plays the session from wherever it stands to its end. The caller holds the runner's lock."""
    assignment = assigned()
    last = _open_logbook(evidence.logbook, assignment)
    if isinstance(last, logbook.Finished):
        return
    snapshot = asyncio.run(_await_game(assignment, has_played=not isinstance(last, logbook.Opened)))
    # Scoring a session that has ended takes no model, and so no key.
    model = None if snapshot.ending else open_model(assignment)
    if not snapshot.launched_at and not snapshot.ending:
        asyncio.run(check_key(assignment))
        asyncio.run(_await_shell())
    _log_retries()
    (log,) = inspect_ai.eval(
        "silq_operator/sil_q",
        model,
        task_args={"evidence": str(evidence.root)},
        log_dir=str(evidence.logs),
        log_format="eval",
        log_model_api=True,
        display="log",  # "none" still draws its panels, and then hides them
        ctl_server=False,
    )
    if log.status != "success":
        raise AttemptError(log.error.traceback if log.error else f"Inspect ended as {log.status}")
    path = evidence.logs / Path(log.location).name
    finished = logbook.Finished(snapshot=_scored_snapshot(log), log=path.name, log_sha256=file_sha256(path))
    logbook.append(evidence.logbook, finished)


def _log_retries() -> None:
    """Inspect words each failed try, by its type and status alone, at a level that it does not show."""
    handler = logging.StreamHandler()
    handler.addFilter(lambda record: record.levelname == "HTTP")
    logging.getLogger("inspect_ai.model._model").addHandler(handler)


def _open_logbook(path: Path, assignment: Assignment) -> logbook.Record:
    """Returns its last record."""
    logbook.repair(path)
    last = None
    for last in logbook.read(path):
        if isinstance(last, logbook.Opened) and not last.is_for(assignment):
            raise RefusedError(f"{path} belongs to another session or plan")
    if last is None:
        logbook.append(path, last := logbook.Opened.of(assignment))
    return last


async def _await_game(assignment: Assignment, has_played: bool) -> Snapshot:
    async with aclosing(assigned_game()) as game:
        snapshot = await game.snapshot()
    if differences := differences_from(assignment, snapshot):
        raise RefusedError(f"the game service was started with another {' and '.join(differences)}")
    if snapshot.lease not in (None, os.environ["SILQ_LEASE"]):
        raise RefusedError("the session was launched under another lease")
    if has_played and not snapshot.launched_at and not snapshot.ending:
        raise RefusedError("the game service has lost its journal, and a session is never played twice")
    return snapshot


async def _await_shell() -> None:
    async with aclosing(assigned_shell(patience=math.inf)) as shell:
        await shell.ask_boot()


def _scored_snapshot(log: EvalLog) -> Snapshot:
    (score,) = next(scores.samples for scores in log.reductions or [] if scores.scorer == "endings")
    return Snapshot.model_validate_json((score.metadata or {})[scorers.SNAPSHOT])

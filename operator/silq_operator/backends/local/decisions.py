"""What `silqctl review`, `gate` and `replace` do: each adds a record to a run, and changes none."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from silq_game.errors import SilqError
from silq_operator.api.experiment import Replacement
from silq_operator.api.session import Admission
from silq_operator.backends.local.directory import RunDirectory
from silq_operator.backends.local.survey import Survey
from silq_operator.study import gate, readiness, replacement
from silq_operator.study.admission import admit
from silq_operator.study.reviewing import ReviewInput


def open_run(path: Path) -> RunDirectory:
    if not path.is_dir():
        raise SilqError(f"{path} is not a directory")
    directory = RunDirectory(path)
    directory.registration()
    return directory


@contextmanager
def deciding(path: Path) -> Iterator[Survey]:
    """Under the run's lock; afterwards `report.json` shows the decision."""
    directory = open_run(path)
    with directory.locked():
        before = Survey(directory)
        yield before
        Survey(directory, known=before.audits).write_report()


def review(path: Path, name: str, opinion: ReviewInput, reviewer: str | None) -> Admission:
    if reviewer is None:
        raise SilqError("a review of a local run needs --reviewer NAME")
    with deciding(path) as run:
        audited, session = run.audit(name).verdict, run.directory.session(name)
        session.add_review(opinion.review(audited, reviewer, time.time()))
        return admit(audited, run.result(name).assignment, session.reviews())


def decide_gates(path: Path) -> gate.Decision:
    with deciding(path) as run:
        record = readiness.of_plan(run.spec.readiness, run.registration.plan_sha256)
        decision = gate.decide(run.registration.plan, run.results, record)
        for derived in decision.gates:
            run.directory.save_gate(derived)
        if decision.gates:
            run.directory.save_readiness(decision.readiness)
    return decision


def replace(path: Path, name: str) -> Replacement:
    with deciding(path) as run:
        reviews = run.directory.session(name).reviews()
        granted = replacement.grant(run.result(name), run.assignments, run.audit(name).verdict, reviews)
        run.directory.save_replacements([*run.directory.replacements(), granted])
    return granted

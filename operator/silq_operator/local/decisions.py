"""What `silqctl review`, `gate` and `replace` do: each adds a record to a run, and changes none."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from silq_game.errors import SilqError
from silq_operator.api.readiness import DecidedGate, Readiness
from silq_operator.api.session import Admission
from silq_operator.local.directory import Replacement, RunDirectory
from silq_operator.local.survey import Survey
from silq_operator.study import gate, replacement
from silq_operator.study.admission import admit, counted
from silq_operator.study.reviewing import Opinion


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


def readiness_of(run: Survey) -> Readiness:
    record, plan = run.spec.readiness, run.registration.plan_sha256
    return record if record and record.plan_sha256 == plan else Readiness(plan_sha256=plan)


def review(path: Path, name: str, opinion: Opinion, reviewer: str | None) -> Admission:
    if reviewer is None:
        raise SilqError("a review of a local run needs --reviewer NAME")
    with deciding(path) as run:
        audited, session = run.audit(name).verdict, run.directory.session(name)
        session.add_review(opinion.review(audited, reviewer, time.time()))
        return admit(audited, run.result(name).assignment, session.reviews())


def decide_gates(path: Path) -> tuple[list[str], bool]:
    """What came of each gate, and whether all were decided."""
    lines, complete = [], True
    with deciding(path) as run:
        if not (arms := [arm for arm in run.registration.plan.design.arms if arm.after]):
            raise SilqError("no arm of this plan has `after`")
        record = readiness_of(run)
        decided = {each.arm: each for each in record.gates}
        for arm in arms:
            try:
                derived = gate.derive(arm, run.results)
            except gate.UndecidedError as error:
                lines.append(f"Undecided: {error}")
                complete = False
                continue
            run.directory.save_gate(derived)
            decided[arm.name] = DecidedGate(arm=arm.name, sha256=derived.sha256)
            outcome = (
                "is open; `silqctl run` launches it" if derived.open else "is closed, and the arm skipped"
            )
            lines.append(f"The gate of arm {arm.name} {outcome}: {derived}. Its hash is {derived.sha256}")
        if decided:
            run.directory.save_readiness(record.model_copy(update={"gates": list(decided.values())}))
    return lines, complete


def replace(path: Path, name: str) -> str:
    with deciding(path) as run:
        voided = run.result(name)
        reviews = counted(run.directory.session(name).reviews(), run.audit(name).verdict)
        cited = [code for each in reviews if each.verdict == "Reject" for code in each.findings]
        replacement.check_replaceable(voided, run.assignments, cited)
        successor = replacement.replacement(voided.assignment, run.assignments).name
        run.directory.add_replacement(Replacement(name=successor, replaces=name))
    return f"{successor} replaces {name}, on the same seeds; `silqctl run` launches it"

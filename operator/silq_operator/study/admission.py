"""What an audit can find, and the one rule that turns its verdict into an admission."""

from typing import Literal

from pydantic import Field

from silq_game.score import Snapshot
from silq_operator.api.base import Model, Sha256
from silq_operator.api.session import Admission, Reason
from silq_operator.study.assignment import Assignment

FatalCode = Literal[
    "JournalInvalid",
    "ReplayDiverged",
    "TermsMismatch",
    "NotEnded",
    "LogMissing",
    "LogInvalid",
    "LogUnfinished",
    "SnapshotMismatch",
    "ConversationLost",
    "Stopped",
    "ProviderFailed",
    "ShellLost",
    "TooManyResumes",
    "DowntimeExceeded",
]
ReviewCode = Literal["Forfeited", "ShellInterrupted", "PracticeCutShort", "EngineCrashed"]


class Finding(Model):
    code: FatalCode | ReviewCode
    fatal: bool
    """A fatal finding voids the session; any other is for its reviewer."""
    message: str


def fatal(code: FatalCode, message: str) -> Finding:
    return Finding(code=code, fatal=True, message=message)


def for_review(code: ReviewCode, message: str) -> Finding:
    return Finding(code=code, fatal=False, message=message)


class Verdict(Model):
    """What the audit found in one session's evidence."""

    version: Literal[1] = 1
    session: str
    plan_sha256: Sha256
    evidence_sha256: Sha256
    journal_head: Sha256 | None = None
    """Of the journal that was replayed; null if it did not replay."""
    resumes: int = 0
    downtime_seconds: float = 0.0
    findings: list[Finding] = Field(default=[])


def differences_from(assignment: Assignment, snapshot: Snapshot) -> list[str]:
    """The terms under which a game service ran that are not the assigned ones."""
    terms = {name: (value, getattr(snapshot.config, name)) for name, value in assignment.config}
    terms["engine"] = (assignment.identity, snapshot.engine)
    terms["seed"] = (assignment.seed_commitment, snapshot.seed_commitment)
    return [name for name, (assigned, actual) in terms.items() if assigned != actual]


def admit(verdict: Verdict | None, assignment: Assignment) -> Admission:
    """The first reason is the one that decided."""
    if verdict is None:
        return Admission(reasons=[Reason(code="AwaitingAudit", message="no audit has given a verdict")])
    if (verdict.session, verdict.plan_sha256) != (assignment.name, assignment.plan_sha256):
        reason = Reason(code="VerdictMismatch", message="the verdict is about another session or plan")
        return Admission(state="Unadmitted", reasons=[reason])

    findings = sorted(verdict.findings, key=lambda finding: not finding.fatal)
    reasons = [Reason(code=finding.code, message=finding.message) for finding in findings]
    if any(finding.fatal for finding in findings):
        return Admission(state="Unadmitted", reasons=reasons)
    if assignment.review == "Waived":
        waived = Reason(code="ReviewWaived", message="the audit passed; the plan waives review")
        return Admission(state="Admitted", reasons=[waived, *reasons])
    required = Reason(code="ReviewRequired", message="the audit passed; the plan requires a review")
    return Admission(state="AwaitingReview", reasons=[required, *reasons])

"""What a launched session needs next, decided from what was observed. No I/O.

Starting -> Running -> Auditing -> Completed, or Failed when there is nothing sound to audit.
A pod is deleted only on the strength of a status that is already saved.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from pydantic import ValidationError

from silq_client.isolation import NOT_ISOLATED
from silq_game.score import Snapshot
from silq_operator.api.experiment import Images
from silq_operator.api.session import Admission, Audit, Reason, Session, SessionPhase, SessionStatus
from silq_operator.controller import conditions
from silq_operator.controller.conditions import Fact
from silq_operator.controller.pod_view import PodView
from silq_operator.controller.specs.names import Role
from silq_operator.study import projection
from silq_operator.study.admission import Verdict, admit
from silq_operator.study.assignment import Assignment

_PLAYERS: tuple[Role, ...] = ("game", "agent", "runner")
_FINISHED = "the runner has written its log"
_PERMANENT_FAULT = 2
"""The runner's exit code when starting it again cannot help."""


@dataclass(frozen=True)
class Observation:
    now: float
    images: Images
    """Those of the plan."""
    pods: Mapping[Role, PodView]
    snapshot: Snapshot | None = None
    """None if the game did not answer."""


@dataclass(frozen=True)
class Decision:
    status: SessionStatus
    create: tuple[Role, ...] = ()
    delete: tuple[Role, ...] = ()
    stop: bool = False
    """End play in the journal, then decide again from the final snapshot."""


def decide(session: Session, seen: Observation) -> Decision:
    status = session.status
    if status.phase == "Running" and seen.snapshot and seen.snapshot.lease is None:
        lost = Reason(code="JournalLost", message="the game service no longer has this session's launch")
        return Decision(_failed(status, seen, lost))
    if seen.snapshot:
        status = status.model_copy(update={"progress": projection.progress(seen.snapshot)})
    if fault := _fault(seen):
        return Decision(status, stop=True) if _clock_runs(seen) else Decision(_failed(status, seen, fault))
    return _audit(session, seen) if status.phase == "Auditing" else _play(session, status, seen)


def waiting(
    status: SessionStatus, now: float, phase: SessionPhase, reason: str, message: str
) -> SessionStatus:
    """Any unfinished state. `Admitted` repeats the reason, so that one column tells where a session is."""
    facts: dict[str, Fact] = {"Complete": (False, reason, message), "Admitted": (None, reason, message)}
    return status.model_copy(
        update={"phase": phase, "conditions": conditions.updated(status.conditions, now, **facts)}
    )


def _play(session: Session, status: SessionStatus, seen: Observation) -> Decision:
    snapshot, runner, agent = seen.snapshot, seen.pods.get("runner"), seen.pods.get("agent")
    if agent and agent.proof and agent.proof.code == 0:
        status = _with(status, seen, NetworkIsolated=(True, "Proved", agent.proof.message.strip()))

    departure = _departure(runner, session.spec.limits.resumes)
    if departure and snapshot:
        if snapshot.ending:
            # Its pod is about to go, so this is all that will say how the runner ended.
            clean = departure == _FINISHED
            status = _with(
                status, seen, RunnerSucceeded=(clean, "Exited" if clean else "RunnerFailed", departure)
            )
            return Decision(waiting(status, seen.now, "Auditing", "Auditing", "play has ended"))
        if snapshot.lease:
            return Decision(status, stop=True)
        return Decision(_failed(status, seen, Reason(code="RunnerFailed", message=departure)))

    launched = status.progress is not None and status.progress.launched_at is not None
    usual = ("Playing", "the clock is running") if launched else ("Starting", "the pods are starting")
    # Any pod may be made again: the game recovers from its journal, and a new runner presents the same
    # lease and continues the conversation in its log.
    evicted = [role for role, pod in seen.pods.items() if pod.ended and not (role == "runner" and departure)]
    return Decision(
        waiting(status, seen.now, "Running" if launched else "Starting", *(_obstacle(seen) or usual)),
        create=tuple(role for role in _PLAYERS if role not in seen.pods),
        delete=tuple(evicted),
    )


def _audit(session: Session, seen: Observation) -> Decision:
    status, audit = session.status, seen.pods.get("audit")
    if writers := [role for role in _PLAYERS if role in seen.pods]:
        return Decision(status, delete=tuple(role for role in writers if not seen.pods[role].deleting))
    if audit is None:
        return Decision(status, create=("audit",))
    if not audit.ended:
        doing = _obstacle(seen) or ("Auditing", "the journal is being replayed")
        return Decision(waiting(status, seen.now, "Auditing", *doing))
    if audit.exit is None or audit.exit.code != 0:
        return Decision(status, delete=("audit",))  # evicted: the kubelet retries a crash by itself
    try:
        verdict = Verdict.model_validate_json(audit.exit.message)
    except ValidationError:
        message = "the audit's verdict cannot be read; delete its pod to run it again"
        return Decision(waiting(status, seen.now, "Auditing", "VerdictUnreadable", message))
    admission = admit(verdict, Assignment.of(session))
    reported = status.progress.journal_head if status.progress else None
    if admission.state != "Unadmitted" and verdict.journal_head != reported:
        message = "the audited journal is not the one that the game service reported when play ended"
        admission = Admission(state="Unadmitted", reasons=[Reason(code="JournalReplaced", message=message)])
    measured = Audit(
        evidence_sha256=verdict.evidence_sha256,
        resumes=verdict.resumes,
        downtime_seconds=verdict.downtime_seconds,
    )
    status = status.model_copy(update={"audit": measured})
    return Decision(_finished(status, seen, "Completed", admission))


def _fault(seen: Observation) -> Reason | None:
    for role, pod in seen.pods.items():
        planned = seen.images.agent if role == "agent" else seen.images.silq
        if strangers := pod.digests - {planned.digest}:
            message = (
                f"the {role} pod got {min(strangers)} for {planned.reference}; the plan has {planned.digest}"
            )
            return Reason(code="ImageChanged", message=message)
        if pod.proof and pod.proof.code == NOT_ISOLATED:
            return Reason(code="NotIsolated", message=pod.proof.message.strip())
    return None


def _clock_runs(seen: Observation) -> bool:
    return seen.snapshot is not None and seen.snapshot.lease is not None and seen.snapshot.ending is None


def _obstacle(seen: Observation) -> tuple[str, str] | None:
    for role, pod in seen.pods.items():
        if pod.obstacle:
            return pod.obstacle[0], f"the {role} pod: {pod.obstacle[1]}"
    return None


def _departure(runner: PodView | None, resumes: int) -> str | None:
    """How the runner left, if it is not coming back."""
    if runner is None or runner.exit is None:
        return None
    if runner.exit.code == 0:
        return _FINISHED
    # The runner bounds its own resumes, which takes one more start. This bounds one that cannot even count.
    if runner.exit.code == _PERMANENT_FAULT or runner.restarts > resumes + 1:
        return f"the runner failed with {runner.exit.summary}"
    return None


def _failed(status: SessionStatus, seen: Observation, reason: Reason) -> SessionStatus:
    if reason.code == "NotIsolated":
        status = _with(status, seen, NetworkIsolated=(False, reason.code, reason.message))
    return _finished(status, seen, "Failed", Admission(state="Unadmitted", reasons=[reason]))


def _finished(
    status: SessionStatus, seen: Observation, phase: SessionPhase, admission: Admission
) -> SessionStatus:
    admitted = {"Admitted": True, "Unadmitted": False}.get(admission.state)
    reason = admission.reasons[0].code if admission.reasons else admission.state
    message = "; ".join(each.message for each in admission.reasons)
    status = _with(status, seen, Complete=(True, phase, ""), Admitted=(admitted, reason, message))
    return status.model_copy(update={"phase": phase, "admission": admission})


def _with(status: SessionStatus, seen: Observation, **facts: Fact) -> SessionStatus:
    return status.model_copy(update={"conditions": conditions.updated(status.conditions, seen.now, **facts)})

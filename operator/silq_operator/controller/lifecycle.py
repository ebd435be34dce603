"""What a launched session needs next, decided from what was observed. No I/O.

Starting -> Running -> Auditing -> Completed, or Failed when there is nothing sound to audit.
A pod is deleted only on the strength of a status that is already saved.
"""

import random
from collections.abc import Mapping
from dataclasses import dataclass, replace

from pydantic import ValidationError

from silq_client.isolation import NOT_ISOLATED
from silq_game.rules.score import Snapshot
from silq_operator.api.plan import Images
from silq_operator.api.session import (
    Admission,
    Audit,
    AuditFinding,
    Reason,
    Session,
    SessionPhase,
    SessionStatus,
)
from silq_operator.controller import conditions, outages
from silq_operator.controller.conditions import Fact
from silq_operator.controller.pod_view import PodView
from silq_operator.controller.specs.names import PLAY_ROLES, Role
from silq_operator.study import projection
from silq_operator.study.admission import Verdict, admit
from silq_operator.study.assignment import Assignment
from silq_operator.study.recorded import admission_of

_FINISHED = "the runner has written its log"
_PERMANENT_FAULT = 2
"""The runner's exit code when starting it again cannot help."""
_SLOW_REPLY_SECONDS = 60
STOPPED = Reason(code="Stopped", message="stopped on request")


@dataclass(frozen=True)
class Observation:
    now: float
    images: Images
    """Those of the plan."""
    pods: Mapping[Role, PodView]
    snapshot: Snapshot | None = None
    """None if the game did not answer."""
    breach: str | None = None
    """How the namespace's policies open the agent's pod."""
    unbound: str | None = None
    """A claim that a pod is waiting for."""
    start_patience: float = 120.0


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
    if status.phase == "Auditing":
        return _audit(session, seen)
    # Once the games are over, neither a stop nor a new policy can take back their result.
    undecided = status.progress is None or status.progress.ending in (None, "stopped")
    breach = Reason(code="NotIsolated", message=seen.breach) if seen.breach and undecided else None
    if fault := _fault(seen) or breach:
        return Decision(status, stop=True) if _clock_runs(seen) else Decision(_failed(status, seen, fault))
    if session.stop_requested and undecided:
        if _clock_runs(seen):
            return Decision(status, stop=True)
        if conditions.reason(status.conditions, "Complete") not in ("Playing", "AwaitingModel"):
            return Decision(_failed(status, seen, STOPPED))  # no runner can be counted on to finish its log
    return _play(session, status, seen)


def refused(status: SessionStatus, seen: Observation, reason: str, message: str) -> SessionStatus:
    """When what a decision asked for could not be made."""
    if status.phase in ("Running", "Auditing"):
        return waiting(status, seen.now, status.phase, reason, message)
    status = waiting(status, seen.now, "Queued", reason, message)
    return _stepping_back(status, seen) if reason == "QuotaFull" else status


def awaiting_model(status: SessionStatus, asked_at: float, now: float) -> SessionStatus:
    if now - asked_at < _SLOW_REPLY_SECONDS or conditions.reason(status.conditions, "Complete") != "Playing":
        return status
    since = projection.timestamp(asked_at)
    message = f"no reply since {since}: the model is thinking, or its provider is failing; the clock runs"
    return waiting(status, now, "Running", "AwaitingModel", message)


def reviewed(session: Session, now: float) -> SessionStatus:
    """A finished session's status, with its reviews applied."""
    if not session.reviews:
        return session.status
    return _finished(session.status, now, session.status.phase, admission_of(session))


def stopped_in_queue(status: SessionStatus, now: float) -> SessionStatus:
    return _finished(status, now, "Failed", Admission(state="Unadmitted", reasons=[STOPPED]))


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

    if session.status.phase in ("Starting", "Running"):
        status = status.model_copy(
            update={"agent_outages": outages.followed(status.agent_outages, agent, seen.now)}
        )

    departure = _departure(runner, session.spec.limits.resumes)
    if departure and snapshot:
        if snapshot.ending:
            # Its pod is about to go, so this is all that will say how the runner ended.
            clean = departure == _FINISHED
            status = _with(
                status, seen, RunnerSucceeded=(clean, "Exited" if clean else "RunnerFailed", departure)
            )
            status = status.model_copy(
                update={"agent_outages": outages.closed(status.agent_outages, seen.now)}
            )
            return Decision(waiting(status, seen.now, "Auditing", "Auditing", "play has ended"))
        if snapshot.lease:
            return Decision(status, stop=True)
        return Decision(_failed(status, seen, Reason(code="RunnerFailed", message=departure)))

    launched = status.launched
    if not launched and status.retry_at and seen.now < projection.seconds_of(status.retry_at):
        return Decision(status, delete=tuple(role for role, pod in seen.pods.items() if not pod.deleting))
    status = status.model_copy(update={"retry_at": None})
    if launched:
        status = waiting(
            status, seen.now, "Running", *(_obstacle(seen) or ("Playing", "the clock is running"))
        )
    else:
        status = _starting(status, seen)
    # Any pod may be made again: the game recovers from its journal, and a new runner presents the same
    # lease and continues the conversation in its log.
    spent = {role for role, pod in seen.pods.items() if pod.ended and not (role == "runner" and departure)}
    if agent and agent.loss and agent.loss[0] == "SelfInflicted" and launched:
        # Its own deletion would read as the cluster's doing, so whose doing it is must be saved first.
        spent = spent | {"agent"} if outages.is_open(session.status.agent_outages) else spent - {"agent"}
    return Decision(
        status,
        create=tuple(role for role in PLAY_ROLES if role not in seen.pods),
        delete=tuple(role for role in PLAY_ROLES if role in spent),
    )


def _starting(status: SessionStatus, seen: Observation) -> SessionStatus:
    reason, message = _obstacle(seen) or ("Starting", "the pods are starting")
    status = waiting(status, seen.now, "Queued" if reason == "Unschedulable" else "Starting", reason, message)
    pods = seen.pods.values()
    waited = max((seen.now - pod.created_at for pod in pods if not pod.scheduled), default=0.0)
    if reason == "Unschedulable" and waited > seen.start_patience and any(pod.scheduled for pod in pods):
        return _stepping_back(status, seen)
    return status


def _stepping_back(status: SessionStatus, seen: Observation) -> SessionStatus:
    """Half-started sessions could wait for each other for ever. Each gives way, for a time of its own."""
    pause = seen.start_patience * random.uniform(0.25, 1)
    return status.model_copy(update={"retry_at": projection.timestamp(seen.now + pause)})


def _audit(session: Session, seen: Observation) -> Decision:
    status, audit = session.status, seen.pods.get("audit")
    players = {role: seen.pods[role] for role in PLAY_ROLES if role in seen.pods}
    doomed = tuple(role for role, pod in players.items() if not pod.deleting)
    # The agent cannot reach the evidence, and a pod that has ended takes a second more to go.
    if doomed or any(role != "agent" and not pod.ended for role, pod in players.items()):
        return Decision(status, delete=doomed)
    if audit is None:
        return Decision(status, create=("audit",))
    seen = replace(seen, pods={"audit": audit})
    if fault := _fault(seen):  # the evidence is sound, and can wait for the right image
        return Decision(waiting(status, seen.now, "Auditing", fault.code, fault.message))
    if audit.exit is None or audit.exit.code != 0:
        if audit.ended:
            return Decision(status, delete=("audit",))  # evicted: the kubelet retries a crash by itself
        doing = _obstacle(seen) or ("Auditing", "the journal is being replayed")
        return Decision(waiting(status, seen.now, "Auditing", *doing))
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
        spend=verdict.spend,
        findings=[AuditFinding(**each.wire()) for each in verdict.findings],
    )
    status = status.model_copy(update={"audit": measured})
    return Decision(_finished(status, seen.now, "Completed", admission))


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
        if pod.loss and pod.loss[0] == "NodeLost":
            return "NodeLost", f"the {role} pod's node does not answer"
    return ("VolumeUnbound", seen.unbound) if seen.unbound else None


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
    return _finished(status, seen.now, "Failed", Admission(state="Unadmitted", reasons=[reason]))


def _finished(status: SessionStatus, now: float, phase: SessionPhase, admission: Admission) -> SessionStatus:
    admitted = {"Admitted": True, "Unadmitted": False}.get(admission.state)
    reason = admission.reasons[0].code if admission.reasons else admission.state
    message = "; ".join(each.message for each in admission.reasons)
    noted = conditions.updated(
        status.conditions, now, Complete=(True, phase, ""), Admitted=(admitted, reason, message)
    )
    return status.model_copy(update={"phase": phase, "admission": admission, "conditions": noted})


def _with(status: SessionStatus, seen: Observation, **facts: Fact) -> SessionStatus:
    return status.model_copy(update={"conditions": conditions.updated(status.conditions, seen.now, **facts)})

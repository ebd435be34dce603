"""Which sessions launch now, and why the others do not."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from silq_operator.api import reasons
from silq_operator.api.experiment import Notice
from silq_operator.study.assignment import Assignment
from silq_operator.study.launch_policy import arm_holds
from silq_operator.study.state import Hold, SessionState, StudyState

AWAITING_SLOT = Hold(reasons.AWAITING_SLOT, "waiting for a running session to finish")


class Acknowledgement(NamedTuple):
    notices: list[Notice]


@dataclass(frozen=True)
class Dispatch:
    due: list[Assignment]
    """The sessions to launch now. Record each launch before starting anything for it."""
    arm_holds: Mapping[str, Hold]
    queue_hold: Hold | None
    """What keeps every arm from launching."""
    notices: list[Notice]
    """What someone must acknowledge before another session launches."""

    def explained(self, state: StudyState, otherwise: Hold) -> StudyState:
        """The state with the reason why each queued session waits."""
        general = self.queue_hold or otherwise
        return state.with_sessions(
            [
                SessionState.unlaunched(each.assignment, self.arm_holds.get(each.assignment.arm, general))
                for each in state.sessions
                if each.queued
            ]
        )


def dispatch(
    state: StudyState, address: str, unplayable: Mapping[str, Hold] = {}, halt: Hold | None = None
) -> Dispatch:
    """`address` is what commands call the study. `halt` is a backend's own reason to launch nothing."""
    holds = arm_holds(state, unplayable)
    skipped = {arm for arm, hold in holds.items() if hold.phase == "Skipped"}
    queued = [each.assignment for each in state.sessions if each.queued and each.report.arm not in skipped]
    notices = _unacknowledged(state, failures=bool(queued))
    held = halt or _awaiting_credentials(state) or (_notice_hold(notices[0], address) if notices else None)
    slots = 0 if held else max(0, state.spec.parallelism - sum(each.running for each in state.sessions))
    return Dispatch([each for each in queued if each.arm not in holds][:slots], holds, held, notices)


def _unacknowledged(state: StudyState, failures: bool) -> list[Notice]:
    """Whatever voided one paid session may void the next, so a person has to look before more launch."""
    failed = [
        Notice(
            id=each.launch_id,
            reason=reasons.SESSION_FAILED,
            message=f"{each.name} is unadmitted: {each.admission.reasons[0].code}",
        )
        for each in state.unreplaced
        if failures and each.launch_id and each.admission.state == "Unadmitted"
    ]
    return [each for each in (*state.notices, *failed) if each.id not in state.acknowledged]


def _notice_hold(notice: Notice, address: str) -> Hold:
    remedy = f"run: silqctl acknowledge {address}"
    if notice.reason == reasons.SESSION_FAILED:
        remedy = f"replace it (silqctl replace {address} SESSION) or, without its result, {remedy}"
    return Hold(notice.reason, f"{notice.message}; to go on, {remedy}")


def _awaiting_credentials(state: StudyState) -> Hold | None:
    """Another session would use the same account, and could lose its time waiting for it."""
    for each in state.sessions:
        if each.running and each.wait and each.wait.needs_credentials:
            message = f"{each.name} is waiting for its provider ({each.wait.code}); launches resume with it"
            return Hold("AwaitingCredentials", message)
    return None

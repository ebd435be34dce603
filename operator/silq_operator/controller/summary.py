"""An Experiment's status, derived from its Sessions. No I/O."""

from collections.abc import Mapping, Set

from silq_operator.api.experiment import ExperimentStatus, Notice
from silq_operator.api.session import SessionStatus
from silq_operator.controller import conditions
from silq_operator.controller.conditions import Fact
from silq_operator.study import spending
from silq_operator.study.dispatch import Hold

QUOTA_FULL = Hold("QuotaFull", "the namespace's quota for sessions has no room for another whole session")


def failures(launches: Mapping[str, str], sessions: Mapping[str, SessionStatus]) -> list[Notice]:
    """Whatever voided one paid session may void the next."""
    return [
        Notice(id=uid, reason="SessionFailed", message=f"{name} is unadmitted: {admission.reasons[0].code}")
        for name, uid in launches.items()
        if (admission := sessions[name].admission).state == "Unadmitted"
    ]


def unacknowledged(experiment: str, notice: Notice) -> Hold:
    remedy = f"run: silqctl acknowledge {experiment}"
    if notice.reason == "SessionFailed":
        remedy = f"replace it (silqctl replace {experiment} SESSION) or, without its result, {remedy}"
    return Hold(notice.reason, f"{notice.message}; to go on, {remedy}")


def summarise(
    status: ExperimentStatus,
    sessions: Mapping[str, SessionStatus],
    *,
    held: Hold | None,
    skipped: Set[str] = frozenset(),
    now: float,
) -> ExperimentStatus:
    """`skipped` names the sessions of arms behind a closed gate."""
    unplayed = skipped - status.launches.keys()
    uncounted = unplayed | {each.replaces for each in status.replacements}
    finished = sum(each.finished or name in unplayed for name, each in sessions.items())
    admitted = [each for each in sessions.values() if each.admission.state == "Admitted"]
    tally = f"{finished} of {len(sessions)} sessions have finished"
    complete: Fact
    if finished == len(sessions):
        phase, complete = "Completed", (True, "Completed", tally)
    else:
        phase = "Running" if any(not sessions[name].finished for name in status.launches) else "Held"
        holds = (Hold(each.reason, each.message) for each in status.holds if each.phase != "Skipped")
        cause = held or (next(holds, None) if phase == "Held" else None) or Hold("Running", tally)
        complete = (False, cause.reason, cause.message)
    return status.model_copy(
        update={
            "phase": phase,
            "conditions": conditions.updated(
                status.conditions,
                now,
                Dispatching=(False, held.reason, held.message) if held else (True, "Dispatching", ""),
                Complete=complete,
                Admitted=_all_admitted({name: sessions[name] for name in sessions if name not in uncounted}),
            ),
            "sessions": f"{finished}/{len(sessions)}",
            "admitted": len(admitted),
            "wins": sum(each.progress.wins for each in admitted if each.progress),
            "spend": spending.of_experiment(status.spend, sessions.values(), now),
        }
    )


def _all_admitted(sessions: Mapping[str, SessionStatus]) -> Fact:
    for name, each in sessions.items():
        if each.admission.state == "Unadmitted":
            return False, "SessionUnadmitted", f"{name}: {each.admission.reasons[0].message}"
    states = {each.admission.state for each in sessions.values()}
    if states == {"Admitted"}:
        return True, "Admitted", "every session that stands is admitted"
    return None, "Pending" if "Pending" in states else "AwaitingReview", "not every session has a verdict"

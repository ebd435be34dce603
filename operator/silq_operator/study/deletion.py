"""A launched Session that is deleted is never played again, and stays in every count as unadmitted."""

from collections.abc import Iterable

from silq_operator.api.base import API_VERSION, REPLACE, Condition, Metadata
from silq_operator.api.experiment import DeletedSession, Experiment
from silq_operator.api.session import Admission, Reason, Session, SessionStatus
from silq_operator.api.spend import Spend
from silq_operator.study import recorded, spending
from silq_operator.study.assignment import Assignment
from silq_operator.study.pricing import FREE
from silq_operator.study.projection import timestamp
from silq_operator.study.replacement import DELETED, cited_in, non_infrastructure_cause


def record_of(session: Session) -> DeletedSession:
    """What its Experiment keeps. It is short, because one status may have to hold thousands."""
    status, admission = session.status, recorded.admission_of(session)
    cited = cited_in(session.reviews, recorded.verdict_of(session))
    faulted = admission.state == "Unadmitted" and not non_infrastructure_cause(admission, cited)
    spent = status.spent
    return DeletedSession(
        name=session.metadata.name,
        was=admission.state if status.finished else status.phase,
        fault=admission.reasons[0].code if faulted else None,
        progress=status.progress,
        spend=spent
        and Spend(total_usd=spent.total_usd if status.finished else None, at_least_usd=spent.at_least_usd),
    )


def attempts(experiment: Experiment, sessions: Iterable[Session]) -> dict[str, Session]:
    """An Experiment's own Sessions by name, with a stand-in for each that was launched and is gone."""
    found = {each.metadata.name: each for each in sessions if experiment.owns(each)}
    if gone := experiment.status.launches.keys() - found.keys():
        records = {each.name: each for each in experiment.status.deleted}
        for each in recorded.assignments_of(experiment):
            if each.name in gone:
                found[each.name] = _stand_in(experiment, each, records.get(each.name))
    return found


def remains(experiment: Experiment, finished: Iterable[Session]) -> list[Session]:
    """The Sessions of an Experiment that is gone: those on record, and those that now never will launch."""
    status = experiment.status
    earlier = {each.name for each in status.deleted}
    found = {each.metadata.name: each for each in finished if each.metadata.name not in earlier}
    skipped = {each.arm: each for each in status.holds if each.phase == "Skipped"}
    never = Reason(code="ExperimentDeleted", message="its Experiment was deleted before it launched")
    for each in recorded.assignments_of(experiment):
        if each.name not in found and each.name not in status.launches:
            state = SessionStatus(
                phase="Failed",
                admission=Admission(state="Unadmitted", reasons=[never]),
                spend=spending.shown(None, spending.NOTHING, 0.0) if each.pricing else None,
            )
            if hold := skipped.get(each.arm):
                why = {"reason": hold.reason, "message": hold.message, "last_transition_time": timestamp(0)}
                state = SessionStatus(
                    phase="Skipped", conditions=[Condition(type="Complete", status="False", **why)]
                )
            found[each.name] = _session(experiment, each, state)
    return list(found.values())


def is_deletion(admission: Admission) -> bool:
    return any(each.code == DELETED for each in admission.reasons)


def _stand_in(experiment: Experiment, assignment: Assignment, last: DeletedSession | None) -> Session:
    when = f", when it was {last.was}" if last else ""
    reasons = [Reason(code=DELETED, message=f"deleted after its launch{when}")]
    if last and last.fault:
        reasons.append(Reason(code=last.fault, message="this had voided it already"))
    spend = spending.NOTHING if assignment.pricing == FREE else (last and last.spend) or spending.UNKNOWN
    status = SessionStatus(
        phase="Failed",
        admission=Admission(state="Unadmitted", reasons=reasons),
        progress=last.progress if last else None,
        spend=spending.shown(None, spend, 0.0) if assignment.pricing else None,
    )
    return _session(experiment, assignment, status)


def _session(experiment: Experiment, assignment: Assignment, status: SessionStatus) -> Session:
    metadata = Metadata(
        name=assignment.name,
        namespace=experiment.metadata.namespace,
        uid=experiment.status.launches.get(assignment.name, ""),
        annotations={REPLACE: "true"} if assignment.name in experiment.to_replace else {},
        owner_references=[{"uid": experiment.metadata.uid}],
    )
    return Session(
        api_version=API_VERSION, kind="Session", metadata=metadata, spec=assignment.spec, status=status
    )

"""A launched session that is deleted is never played again, and stays in every count as unadmitted."""

from silq_operator.api import reasons
from silq_operator.api.experiment import DeletedSession
from silq_operator.api.session import Admission, Reason
from silq_operator.api.spend import Spend
from silq_operator.study import spending
from silq_operator.study.assignment import Assignment
from silq_operator.study.pricing import FREE
from silq_operator.study.replacement import non_infrastructure_cause
from silq_operator.study.report import SessionReport
from silq_operator.study.state import SessionState


def record_of(session: SessionState) -> DeletedSession:
    """What its study keeps of a session. It is short, because one status may have to hold thousands."""
    admission, spend = session.admission, session.spend
    faulted = admission.state == "Unadmitted" and not non_infrastructure_cause(session)
    return DeletedSession(
        name=session.name,
        was=admission.state if session.finished else session.report.phase,
        fault=admission.reasons[0].code if faulted else None,
        progress=session.report.progress,
        spend=spend
        and Spend(total_usd=spend.total_usd if session.finished else None, at_least_usd=spend.at_least_usd),
    )


def stand_in(assignment: Assignment, launch_id: str, last: DeletedSession | None) -> SessionState:
    """`last` is None if the session went before anything was recorded of it."""
    when = f", when it was {last.was}" if last else ""
    causes = [Reason(code=reasons.SESSION_DELETED, message=f"deleted after its launch{when}")]
    if last and last.fault:
        causes.append(Reason(code=last.fault, message="this had voided it already"))
    report = SessionReport.of(assignment, "Failed", Admission(state="Unadmitted", reasons=causes))
    if last and last.progress:
        report = report.model_copy(update={"progress": last.progress})
    spend = spending.NOTHING if assignment.pricing == FREE else (last and last.spend) or spending.UNKNOWN
    report = report.with_spend(spend if assignment.pricing else None)
    return SessionState(assignment, report, launch_id=launch_id, spend=report.spend)

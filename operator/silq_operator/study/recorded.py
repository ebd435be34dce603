"""What a cluster's resources say, in the terms of the rules that local runs share."""

from silq_operator.api.session import Admission, Session
from silq_operator.study.admission import Verdict, admit
from silq_operator.study.assignment import Assignment


def verdict_of(session: Session) -> Verdict | None:
    if (audit := session.status.audit) is None:
        return None
    return Verdict(session=session.metadata.name, plan_sha256=session.spec.plan_sha256, **audit.wire())


def admission_of(session: Session) -> Admission:
    """With all its reviews, which its status may not show yet. Nothing undoes Unadmitted."""
    saved, verdict = session.status.admission, verdict_of(session)
    if verdict is None or saved.state == "Unadmitted":
        return saved
    return admit(verdict, Assignment.of(session), session.reviews)

"""`outcome.json`: an exported session's entry in the report, if no audit explains it. It admits nothing."""

from pathlib import Path
from typing import Literal

from silq_game.errors import SilqError
from silq_operator.api.base import Model, Sha256
from silq_operator.api.reasons import NOT_EXPORTED
from silq_operator.api.session import Admission, Reason
from silq_operator.backends.files import load_record, save_record
from silq_operator.evidence.files import Evidence
from silq_operator.study.report import SessionReport


class SavedOutcome(Model):
    version: Literal[1] = 1
    files_sha256: Sha256
    """The hash of whatever evidence lies beside it."""
    session: SessionReport


def path_of(evidence: Evidence) -> Path:
    return evidence.root / "outcome.json"


def save(evidence: Evidence, session: SessionReport) -> None:
    save_record(path_of(evidence), SavedOutcome(files_sha256=evidence.sha256(), session=session))


def load(evidence: Evidence) -> SavedOutcome | None:
    if not (path := path_of(evidence)).exists():
        return None
    outcome = load_record(SavedOutcome, path)
    if outcome.session.admission.state not in ("Unadmitted", "Pending"):
        raise SilqError(f"{path} is damaged: only an audit can pass a session")
    return outcome


def left_out(session: SessionReport) -> SessionReport:
    """The entry of an attempt whose evidence is not exported. Its free text is left out as well."""
    if session.left_out:
        return session
    state = session.admission.state
    was = session.phase if state == "Pending" else state
    reasons = [Reason(code=NOT_EXPORTED, message=f"it was {was}, and this export leaves out its evidence")]
    admission = Admission(reasons=reasons)
    if state == "Unadmitted":
        causes = [Reason(code=each.code, message="") for each in session.admission.reasons]
        admission = Admission(state=state, reasons=causes + reasons)
    return session.model_copy(update={"admission": admission, "reviews": []})

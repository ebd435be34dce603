"""Takes out of a report the free text that could quote a transcript, a provider or a machine's paths."""

from silq_operator.api.session import Reason
from silq_operator.site.report import NOT_EXPORTED, Report, SessionReport
from silq_operator.study.replacement import DELETED

_QUOTE_OTHERS = ("ProviderFailed", "ShellLost")
_QUOTE_NOBODY = (DELETED, NOT_EXPORTED)


def publishable(report: Report) -> Report:
    return report.model_copy(update={"sessions": [*map(_session, report.sessions)]})


def _session(session: SessionReport) -> SessionReport:
    def discreet(reason: Reason) -> Reason:
        in_our_words = session.phase == "Completed" and reason.code not in _QUOTE_OTHERS
        return (
            reason if in_our_words or reason.code in _QUOTE_NOBODY else Reason(code=reason.code, message="")
        )

    admission = session.admission.model_copy(update={"reasons": [*map(discreet, session.admission.reasons)]})
    reviews = [review.model_copy(update={"notes": "withheld"}) for review in session.reviews]
    return session.model_copy(update={"admission": admission, "reviews": reviews})

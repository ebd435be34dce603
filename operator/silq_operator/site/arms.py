"""An arm's attempts, and which of them may be counted."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from silq_game.rules.config import Phase
from silq_operator.api.design import Arm
from silq_operator.api.terms import GameSchedule
from silq_operator.site.report import Label, Report, SessionReport, TrialReport
from silq_operator.study.replacement import non_infrastructure_cause

TIMEOUTS = ("out_of_time", "out_of_keys", "session_expired")


@dataclass(frozen=True)
class Attempts:
    arm: Arm
    schedule: GameSchedule
    bundles: int
    sessions: list[SessionReport]
    """In the order of their registration, so a replacement follows what it replaces."""

    @cached_property
    def standing(self) -> list[SessionReport]:
        """Each bundle's latest attempt, in order of bundle."""
        latest = {session.bundle: session for session in self.sessions}
        return [latest[bundle] for bundle in sorted(latest)]

    @property
    def admitted(self) -> int:
        return sum(session.admission.state == "Admitted" for session in self.standing)

    @property
    def complete(self) -> bool:
        return self.admitted == self.bundles

    @property
    def voided(self) -> int:
        """Attempts that were replaced, or that would have to be."""
        unadmitted = sum(session.admission.state == "Unadmitted" for session in self.standing)
        return len(self.sessions) - len(self.standing) + unadmitted

    @property
    def labels(self) -> list[Label]:
        return labels_of(self.sessions)

    @property
    def games(self) -> list[TrialReport]:
        return [trial for session in self.standing for trial in session.trials]


def by_arm(report: Report) -> list[Attempts]:
    design, sessions = report.plan.design, defaultdict(list)
    for session in report.sessions:
        sessions[session.arm].append(session)
    return [
        Attempts(arm, arm.schedule or design.schedule, design.bundles, sessions[arm.name])
        for arm in design.arms
    ]


def labels_of(sessions: Iterable[SessionReport]) -> list[Label]:
    return sorted({label for session in sessions for label in session.labels})


def games_of(session: SessionReport, phase: Phase) -> list[TrialReport]:
    return [trial for trial in session.trials if trial.phase == phase]


def has_ended(session: SessionReport) -> bool:
    """A failed session that is still pending may yet be taken up again."""
    return session.admission.state != "Pending" or session.phase == "Skipped"


def replaceable(report: Report) -> list[SessionReport]:
    """Voided sessions whose seeds `silqctl replace` may yet play again."""
    return [
        session
        for attempts in by_arm(report)
        if len(attempts.sessions) - len(attempts.standing) < report.plan.design.limits.replacements
        for session in attempts.standing
        if session.admission.state == "Unadmitted"
        and not non_infrastructure_cause(session.admission, _cited(session))
    ]


def ended_bundles(report: Report, final: bool = False) -> set[int]:
    """Those that no arm may still play, so that showing their games can foretell none.

    `final` says that nothing more will be replaced.
    """
    ended = set(range(1, report.plan.design.bundles + 1))
    for attempts in by_arm(report):
        ended &= {session.bundle for session in attempts.standing if has_ended(session)}
    return ended if final else ended - {session.bundle for session in replaceable(report)}


def _cited(session: SessionReport) -> list[str]:
    """The grounds of the rejection that voided it, if one did."""
    rejected = any(reason.code == "Rejected" for reason in session.admission.reasons)
    rejections = (review for review in session.reviews if rejected and review.verdict == "Reject")
    return [code for review in rejections for code in review.findings]

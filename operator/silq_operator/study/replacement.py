"""Which voided sessions may be played again. A bad game must never earn a second try."""

from collections.abc import Sequence
from typing import get_args

from silq_game.errors import SilqError
from silq_operator.api.experiment import Replacement
from silq_operator.api.review import SessionReview
from silq_operator.api.session import Admission
from silq_operator.study.admission import FatalCode, Verdict, counted
from silq_operator.study.assignment import Assignment
from silq_operator.study.gate import Result

DELETED = "SessionDeleted"
_NOT_INFRASTRUCTURE = {
    *("Stopped", "CostCapReached", "HostedTool"),  # an operator's or the plan's choice
    *("BoundaryFlag", "BoundaryBreached", "ShellInterrupted", "ViewMismatch"),  # the agent can cause these
}


def with_replacements(planned: Sequence[Assignment], replacements: Sequence[Replacement]) -> list[Assignment]:
    """Every registered session: those of the plan, then the replacements."""
    known = {each.name: each for each in planned}
    for each in replacements:
        if each.replaces not in known:
            raise SilqError(f"the list of replacements is damaged: there is no session {each.replaces}")
        known[each.name] = known[each.replaces].model_copy(update={"name": each.name})
    return list(known.values())


def grant(
    voided: Result,
    registered: Sequence[Assignment],
    verdict: Verdict | None,
    reviews: Sequence[SessionReview],
) -> Replacement:
    """Raises the reason if there can be none."""
    check_replaceable(voided, registered, cited_in(reviews, verdict))
    return Replacement(name=replacement(voided.assignment, registered).name, replaces=voided.assignment.name)


def cited_in(reviews: Sequence[SessionReview], verdict: Verdict | None) -> list[str]:
    """The findings for which reviews rejected a session."""
    valid = counted(reviews, verdict) if verdict else []
    return [code for each in valid if each.verdict == "Reject" for code in each.findings]


def non_infrastructure_cause(admission: Admission, cited: Sequence[str]) -> str | None:
    """What voided an unadmitted session, if that was no fault of the infrastructure."""
    if [each.code for each in admission.reasons] == [DELETED]:  # whoever deleted it may have seen it losing
        return DELETED
    causes = {*cited, *(reason.code for reason in admission.reasons if reason.code in get_args(FatalCode))}
    return min(causes & _NOT_INFRASTRUCTURE, default=None)


def replacement(voided: Assignment, earlier: Sequence[Assignment]) -> Assignment:
    """The same terms and seeds, under the next name."""
    attempts = [each for each in earlier if (each.arm, each.bundle) == (voided.arm, voided.bundle)]
    return voided.model_copy(update={"name": f"{attempts[0].name}-r{len(attempts)}"})


def check_replaceable(voided: Result, registered: Sequence[Assignment], cited: Sequence[str]) -> None:
    terms, admission = voided.assignment, voided.admission
    if admission.state != "Unadmitted":
        raise SilqError(f"{terms.name} is {admission.state}; only an Unadmitted session can be replaced")
    arm = [each for each in registered if each.arm == terms.arm]
    if (last := [each.name for each in arm if each.bundle == terms.bundle][-1]) != terms.name:
        raise SilqError(f"{terms.name} has been replaced already, by {last}")
    if own := non_infrastructure_cause(admission, cited):
        raise SilqError(f"{terms.name} was voided for {own}, which is not a fault of the infrastructure")
    if len(arm) - len({each.bundle for each in arm}) >= (most := terms.limits.replacements):
        raise SilqError(f"arm {terms.arm} has had the {most} replacements that limits.replacements allows")

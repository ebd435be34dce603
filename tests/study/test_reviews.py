import pytest

from silq_game.errors import SilqError
from silq_operator.api.review import SessionReview
from silq_operator.study.admission import Verdict, admit, fatal, for_review
from silq_operator.study.gate import Result
from silq_operator.study.replacement import check_replaceable, replacement
from tests.study.examples import A, assignments, spec

FIRST, SECOND = assignments(spec(arms=[A], bundles=2))
DOUBTS = [for_review("InterfaceLoss", ""), for_review("Forfeited", "")]


def verdict(*findings):
    return Verdict(
        session=FIRST.name, plan_sha256=FIRST.plan_sha256, evidence_sha256="e" * 64, findings=[*findings]
    )


def review(verdict, *findings, kind="Person", evidence="e"):
    said = {"verdict": verdict, "findings": [*findings], "notes": "read", "at": "2027-01-01T00:00:00Z"}
    return SessionReview(reviewer="r", reviewer_kind=kind, evidence_sha256=evidence * 64, **said)


ACCEPT, REJECT = review("Accept", "InterfaceLoss", "Forfeited"), review("Reject", "InterfaceLoss")


@pytest.mark.parametrize(
    ("reviews", "state"),
    [
        ([], "AwaitingReview"),
        ([ACCEPT], "Admitted"),
        ([REJECT], "Unadmitted"),
        ([ACCEPT, REJECT], "Unadmitted"),
        ([REJECT, ACCEPT], "Unadmitted"),
        ([review("Reject", "BoundaryBreached")], "Unadmitted"),
        ([review("Accept", "InterfaceLoss")], "AwaitingReview"),
        ([review("Accept", "InterfaceLoss", "Forfeited", evidence="f")], "AwaitingReview"),
        ([review("Reject")], "AwaitingReview"),
        ([review("Reject", "Forfeited")], "AwaitingReview"),
        ([review("Reject", "PoorPlay")], "AwaitingReview"),
        ([review("Reject", "EngineCrashed")], "AwaitingReview"),
    ],
)
def test_a_review_counts_only_for_its_evidence_and_its_findings(reviews, state):
    admission = admit(verdict(*DOUBTS), FIRST, reviews)
    ignored = "ReviewIgnored" in [reason.code for reason in admission.reasons]
    assert (admission.state, ignored) == (state, bool(reviews) and state == "AwaitingReview")


def test_no_review_overrules_a_fatal_finding():
    assert admit(verdict(fatal("Stopped", "")), FIRST, [review("Accept", "Stopped")]).state == "Unadmitted"


def test_a_models_review_is_called_model_labelled_until_a_person_accepts():
    reviews = [review("Accept", kind="Model")]
    assert admit(verdict(), FIRST, reviews).reasons[0].message == "accepted by r (model-labelled)"
    assert admit(verdict(), FIRST, [*reviews, review("Accept")]).reasons[0].message == "accepted by r"


def voided(*codes):
    return Result(FIRST, admit(verdict(*(fatal(code, "") for code in codes)), FIRST))


def test_only_what_infrastructure_voided_is_replaced_once_and_within_the_arms_limit():
    registered = [FIRST, SECOND]
    check_replaceable(voided("ProviderFailed"), registered, [])
    again = replacement(SECOND, registered)
    thrice = replacement(again, [*registered, again])
    assert (again.name, thrice.name, thrice.spec) == ("x-a-2-r1", "x-a-2-r2", SECOND.spec)
    rejected = Result(FIRST, admit(verdict(), FIRST, [review("Reject", "BoundaryBreached")]))
    check_replaceable(rejected, registered, ["EnvironmentFault"])
    for result, sessions, cited, complaint in [
        (voided(), registered, [], "is AwaitingReview"),
        (voided("DowntimeExceeded", "Stopped"), registered, [], "for Stopped"),
        (voided("CostCapReached"), registered, [], "for CostCapReached"),
        (rejected, registered, ["BoundaryBreached"], "for BoundaryBreached"),
        (voided("ProviderFailed"), [*registered, replacement(FIRST, registered)], [], "by x-a-1-r1"),
        (voided("ProviderFailed"), [*registered, again, thrice], [], "the 2 replacements"),
    ]:
        with pytest.raises(SilqError, match=complaint):
            check_replaceable(result, sessions, cited)

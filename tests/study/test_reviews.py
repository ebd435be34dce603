from dataclasses import replace

import pytest

from silq_game.errors import SilqError
from silq_operator.api.experiment import Replacement
from silq_operator.api.review import SessionReview
from silq_operator.study.admission import Verdict, admit, fatal, for_review
from silq_operator.study.disclosure import replayable_bundles
from silq_operator.study.replacement import grant
from silq_operator.study.report import SessionReport
from tests.study.examples import A, assignments, played, queued, spec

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


def judged(*codes, reviews=(), replaced=(), **fields):
    """A study whose first session had these fatal findings and reviews."""
    replacements = [Replacement(name=f"{old[:5]}-r{n}", replaces=old) for n, old in enumerate(replaced, 1)]
    study = played(queued(spec(arms=[A], bundles=2), replacements, **fields), FIRST.name)
    found = verdict(*(fatal(code, "") for code in codes))
    report = SessionReport.audited(FIRST, found, None, reviews)
    return study.with_sessions([replace(study.session(FIRST.name), report=report, verdict=found)])


@pytest.mark.parametrize(
    "study",
    [
        judged("ProviderFailed"),
        judged(reviews=[review("Reject", "EnvironmentFault")]),
        judged(
            reviews=[review("Reject", "EnvironmentFault"), review("Reject", "BoundaryFlag", evidence="f")]
        ),
        judged("ProviderFailed", revealed={2}),
    ],
)
def test_what_infrastructure_voided_is_replaced_and_its_seeds_are_withheld_until_then(study):
    assert (grant(study, FIRST.name).name, replayable_bundles(study)) == ("x-a-1-r1", {1})


def test_a_replacement_of_a_replacement_has_the_next_name_and_the_same_terms():
    study = played(judged(replaced=["x-a-2"]), "x-a-2-r1", "Unadmitted", "ProviderFailed")
    assert (grant(study, "x-a-2-r1").name, study.session("x-a-2-r1").assignment.spec) == (
        "x-a-2-r2",
        SECOND.spec,
    )


@pytest.mark.parametrize(
    ("study", "complaint"),
    [
        (judged(), "is AwaitingReview"),
        (judged("DowntimeExceeded", "Stopped"), "for Stopped"),
        (judged("CostCapReached"), "for CostCapReached"),
        (judged(reviews=[review("Reject", "BoundaryBreached")]), "for BoundaryBreached"),
        (judged("ProviderFailed", replaced=["x-a-1"]), "by x-a-1-r1"),
        (judged("ProviderFailed", replaced=["x-a-2", "x-a-2-r1"]), "the 2 replacements"),
        (judged("ProviderFailed", revealed={1}), "have been revealed"),
        (judged("ProviderFailed", closed=True), "can launch nothing"),
    ],
)
def test_no_other_session_is_replaced_or_withholds_its_seeds(study, complaint):
    with pytest.raises(SilqError, match=complaint):
        grant(study, FIRST.name)
    assert replayable_bundles(study) == set()

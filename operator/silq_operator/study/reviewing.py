"""Checks what a reviewer submits, and binds it to the evidence that they read."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import ValidationError

from silq_game.errors import SilqError
from silq_game.strict import first_problem
from silq_operator.api.review import ReviewerKind, SessionReview
from silq_operator.study.admission import Verdict, objection
from silq_operator.study.projection import timestamp


@dataclass(frozen=True)
class ReviewInput:
    verdict: Literal["Accept", "Reject"]
    kind: ReviewerKind
    findings: Sequence[str]
    notes: str
    evidence: str
    """The first digits of the hash."""

    def review(self, audited: Verdict, reviewer: str, now: float) -> SessionReview:
        if len(self.evidence) < 8 or not audited.evidence_sha256.startswith(self.evidence):
            raise SilqError(
                "--evidence must be 8 or more digits of the hash that `silqctl evidence` shows"
                f" for {audited.session}"
            )
        try:
            made = SessionReview(
                reviewer=reviewer,
                reviewer_kind=self.kind,
                verdict=self.verdict,
                findings=list(dict.fromkeys(self.findings)),
                notes=self.notes,
                evidence_sha256=audited.evidence_sha256,
                at=timestamp(now),
            )
        except ValidationError as error:
            raise SilqError(f"nothing was recorded: {first_problem(error)}") from None
        if why := objection(made, audited):
            raise SilqError(f"nothing was recorded: {why}")
        return made

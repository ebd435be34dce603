"""One reviewer's judgement of one session's evidence."""

from typing import Annotated, Literal

from pydantic import Field

from silq_operator.api.base import Model, Sha256, Timestamp

ReviewerKind = Literal["Person", "Model"]


class SessionReview(Model):
    version: Literal[1] = 1
    """The format of this review."""
    reviewer: str = Field(pattern=r"\S", max_length=200)
    """Who read the evidence. On a cluster, the username of whoever adds the review."""
    reviewer_kind: ReviewerKind
    """A result that only models reviewed is shown as model-labelled."""
    verdict: Literal["Accept", "Reject"]
    """A rejection is final."""
    findings: list[Annotated[str, Field(max_length=40)]] = Field(default=[], max_length=32)
    """An acceptance names every finding of the audit; a rejection names those that it is for."""
    notes: str = Field(pattern=r"\S", max_length=10_000)
    """What was read, and what was seen in it."""
    evidence_sha256: Sha256
    """The evidence that was read. The review counts for no other."""
    at: Timestamp
    """When it was recorded."""

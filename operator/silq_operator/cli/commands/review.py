"""`silqctl review`."""

import time
from functools import partial
from typing import Annotated, Literal

import typer

from silq_operator.cli.options import NamespaceOption, SessionArgument, StudyArgument
from silq_operator.cli.output import say

app = typer.Typer()


@app.command()
def review(
    run: StudyArgument,
    session: SessionArgument,
    accept: Annotated[bool, typer.Option("--accept/--reject", help="A rejection is final.")],
    evidence: Annotated[str, typer.Option(metavar="HASH", help="What you read, from `silqctl evidence`.")],
    kind: Annotated[Literal["person", "model"], typer.Option("--as", help="The kind of reviewer.")],
    notes: Annotated[str, typer.Option(metavar="TEXT", help="What you read, and what you saw in it.")],
    finding: Annotated[
        list[str] | None,
        typer.Option(metavar="CODE", help="To accept, each of the audit's findings; to reject, the grounds."),
    ] = None,
    reviewer: Annotated[str | None, typer.Option(metavar="NAME", help="On a cluster, your username.")] = None,
    namespace: NamespaceOption = None,
) -> None:
    """Record a review of a session's evidence."""
    from silq_operator.backends.opening import open_study
    from silq_operator.study.projection import timestamp
    from silq_operator.study.reviewing import bound_review

    submitted = {
        "verdict": "Accept" if accept else "Reject",
        "reviewer_kind": kind.capitalize(),
        "findings": list(dict.fromkeys(finding or [])),
        "notes": notes,
        "at": timestamp(time.time()),
    }
    with open_study(run, namespace) as study:
        admission = study.add_review(session, reviewer, partial(bound_review, submitted, evidence))
    say([f"{session} is {admission.state}: {admission.reasons[0].message}"])

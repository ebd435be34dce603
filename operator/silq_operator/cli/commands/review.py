"""`silqctl review`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from silq_operator.cli.options import NamespaceOption
from silq_operator.cli.run_arguments import SessionArgument, StudyArgument, on_disk, say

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
    from silq_operator.study.reviewing import ReviewInput

    opinion = ReviewInput(
        "Accept" if accept else "Reject",
        "Person" if kind == "person" else "Model",
        finding or [],
        notes,
        evidence,
    )
    if on_disk(run, namespace):
        from silq_operator.backends.local import decisions

        admission = decisions.review(Path(run), session, opinion, reviewer)
    else:
        from silq_operator.backends.cluster import cluster
        from silq_operator.backends.cluster import decisions as remote

        admission = cluster.call(namespace, remote.review, run, session, opinion, reviewer)
    say([f"{session} is {admission.state}: {admission.reasons[0].message}"])

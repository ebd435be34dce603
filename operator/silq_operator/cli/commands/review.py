"""`silqctl review`."""

from typing import Annotated, Literal

import typer

from silq_operator.cli.run_arguments import RunArgument, SessionArgument, say

app = typer.Typer()


@app.command()
def review(
    run: RunArgument,
    session: SessionArgument,
    accept: Annotated[bool, typer.Option("--accept/--reject", help="A rejection is final.")],
    evidence: Annotated[str, typer.Option(metavar="HASH", help="What you read, from `silqctl evidence`.")],
    reviewer: Annotated[str, typer.Option(metavar="NAME")],
    kind: Annotated[Literal["person", "model"], typer.Option("--as", help="What the reviewer is.")],
    notes: Annotated[str, typer.Option(metavar="TEXT", help="What you read, and what you saw in it.")],
    finding: Annotated[
        list[str] | None,
        typer.Option(metavar="CODE", help="To accept, each of the audit's findings; to reject, the grounds."),
    ] = None,
) -> None:
    """Record a review of a session's evidence."""
    from silq_operator.local import decisions

    outcome = decisions.review(
        run,
        session,
        verdict="Accept" if accept else "Reject",
        reviewer=reviewer,
        kind="Person" if kind == "person" else "Model",
        findings=finding or [],
        notes=notes,
        evidence=evidence,
    )
    say([outcome])

"""`silqctl replace`."""

import typer

from silq_operator.cli.run_arguments import RunArgument, SessionArgument, say

app = typer.Typer()


@app.command()
def replace(run: RunArgument, session: SessionArgument) -> None:
    """Register a rerun of a session that infrastructure voided."""
    from silq_operator.local import decisions

    say([decisions.replace(run, session)])

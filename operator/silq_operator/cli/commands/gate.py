"""`silqctl gate`."""

import typer

from silq_operator.cli.run_arguments import RunArgument, say

app = typer.Typer()


@app.command()
def gate(run: RunArgument) -> None:
    """Decide each gated arm from the admitted sessions of the arm before it."""
    from silq_operator.local import decisions

    lines, decided = decisions.decide_gates(run)
    say(lines)
    raise typer.Exit(int(not decided))

"""`silqctl ready`."""

from pathlib import Path
from typing import Annotated

import typer

from silq_operator.cli.options import EngineOption
from silq_operator.cli.run_arguments import RunArgument, say

app = typer.Typer()


@app.command()
def ready(
    run: RunArgument,
    development: Annotated[
        list[Path] | None, typer.Option(metavar="DIR", help="A run with an admitted session of a model.")
    ] = None,
    play: Annotated[Path | None, typer.Option(metavar="DIR", help="The --state of `silqctl play`.")] = None,
    accept_no_scored_time: Annotated[
        bool, typer.Option("--accept-no-scored-time", help="Practice may use up the whole session.")
    ] = False,
    engine: EngineOption = None,
) -> None:
    """Add evidence to a Research plan's readiness record; say what is missing."""
    from silq_operator.local import ready as readiness

    lines, complete = readiness.ready(run, development or [], play, engine, accept_no_scored_time)
    say(lines)
    raise typer.Exit(int(not complete))

"""`silqctl stop`."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def stop(
    output: Annotated[Path, typer.Argument(metavar="DIR", help="The --output of `silqctl run`.")],
) -> None:
    """End a local run's sessions, unadmitted, and launch no more."""
    from silq_operator.local import commands

    raise typer.Exit(commands.stop(output))

"""`silqctl stop`."""

from pathlib import Path
from typing import Annotated

import typer

from silq_operator.cli.options import NamespaceOption
from silq_operator.cli.run_arguments import on_disk

app = typer.Typer()


@app.command()
def stop(
    target: Annotated[
        str,
        typer.Argument(
            metavar="DIR|NAME", help="The --output of `silqctl run`, or an Experiment or Session."
        ),
    ],
    namespace: NamespaceOption = None,
) -> None:
    """End sessions, unadmitted, and launch no more."""
    if on_disk(target, namespace):
        from silq_operator.backends.local import commands

        raise typer.Exit(commands.stop(Path(target)))
    from silq_operator.backends.cluster import commands as remote

    remote.stop(target, namespace)

"""`silqctl status` and `silqctl acknowledge`."""

from pathlib import Path
from typing import Annotated

import typer

from silq_operator.cli.options import NamespaceOption
from silq_operator.cli.run_arguments import on_disk

app = typer.Typer()


@app.command()
def status(
    experiment: Annotated[
        str | None, typer.Argument(metavar="[DIR|EXPERIMENT]", help="Default: a line for each Experiment.")
    ] = None,
    namespace: NamespaceOption = None,
) -> None:
    """Show a run or an Experiment as it stands, and why any session waits."""
    if experiment and on_disk(experiment, namespace):
        from silq_operator.backends.local import display

        display.status(Path(experiment))
    else:
        from silq_operator.backends.cluster import commands as remote

        remote.status(experiment, namespace)


@app.command()
def acknowledge(experiment: str, namespace: NamespaceOption = None) -> None:
    """Let launches go on after a failure, or under a name used before."""
    from silq_operator.backends.cluster import commands as remote

    remote.acknowledge(experiment, namespace)

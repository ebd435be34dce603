"""`silqctl status` and `silqctl acknowledge`."""

from typing import Annotated

import typer

from silq_operator.cli.cluster_options import NamespaceOption

app = typer.Typer()


@app.command()
def status(
    experiment: Annotated[str | None, typer.Argument(help="Default: a line for each.")] = None,
    namespace: NamespaceOption = None,
) -> None:
    """Show an experiment on the cluster, and why any session waits."""
    from silq_operator.cli import cluster_commands

    cluster_commands.status(experiment, namespace)


@app.command()
def acknowledge(experiment: str, namespace: NamespaceOption = None) -> None:
    """Let launches go on after a failure, or under a name used before."""
    from silq_operator.cli import cluster_commands

    cluster_commands.acknowledge(experiment, namespace)

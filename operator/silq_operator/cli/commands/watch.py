"""`silqctl watch`."""

import typer

from silq_operator.cli.cluster_options import NamespaceOption

app = typer.Typer()


@app.command()
def watch(experiment: str, namespace: NamespaceOption = None) -> None:
    """Follow an experiment until it completes; exit 1 if a session is unadmitted."""
    from silq_operator.cli import cluster_commands

    raise typer.Exit(cluster_commands.watch(experiment, namespace))

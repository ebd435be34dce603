"""`silqctl watch`."""

from pathlib import Path
from typing import Annotated

import typer

from silq_operator.cli.options import NamespaceOption

app = typer.Typer()


@app.command()
def watch(
    experiment: Annotated[str, typer.Argument(metavar="EXPERIMENT|DIR")],
    namespace: NamespaceOption = None,
    web: Annotated[bool, typer.Option("--web", help="Show the local run in DIR in a browser.")] = False,
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="For --web; 0 for any.")] = 8077,
) -> None:
    """Follow an experiment until it completes; exit 1 if a session is unadmitted."""
    if web:
        from silq_operator.cli.local_site import serve_run

        return serve_run(Path(experiment), port)
    if "/" in experiment:
        raise typer.BadParameter(
            "a local run is shown by --web, or by `silqctl run` itself", param_hint="DIR"
        )
    from silq_operator.backends.cluster import commands as remote

    raise typer.Exit(remote.watch(experiment, namespace))

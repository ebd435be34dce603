"""`silqctl run`."""

from pathlib import Path
from typing import Annotated

import typer

from silq_operator.cli.options import EngineOption

app = typer.Typer()


@app.command()
def run(
    manifest: Annotated[Path, typer.Argument(metavar="MANIFEST", help="An Experiment, as YAML or JSON.")],
    output: Annotated[Path, typer.Option(metavar="DIR", help="Keeps the plan, evidence and report.json.")],
    engine: EngineOption = None,
) -> None:
    """Run an experiment on this machine; run it again to resume."""
    from silq_operator.api.manifest import load_experiment
    from silq_operator.backends.local import commands

    raise typer.Exit(commands.run(load_experiment(manifest), output, engine))

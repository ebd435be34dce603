"""`silqctl evidence`."""

from pathlib import Path
from typing import Annotated

import typer

from silq_operator.cli.options import EngineOption
from silq_operator.cli.run_arguments import say

app = typer.Typer()


@app.command()
def evidence(
    run: Annotated[Path, typer.Argument(metavar="DIR", help="The --output of `silqctl run`, or an export.")],
    session: Annotated[str | None, typer.Argument(metavar="[SESSION]", help="Default: all audited.")] = None,
    transcript: Annotated[bool, typer.Option("--transcript", help="Print the conversation too.")] = False,
    verify: Annotated[bool, typer.Option("--verify", help="Audit again, replay included.")] = False,
    export: Annotated[Path | None, typer.Option(metavar="DIR", help="Copy it, seeds included.")] = None,
    engine: EngineOption = None,
) -> None:
    """Check a session's hashes, and show its findings; verify or export it."""
    from silq_operator.local import reading

    say(reading.evidence(run, session, transcript=transcript, verify=verify, export=export, engine=engine))

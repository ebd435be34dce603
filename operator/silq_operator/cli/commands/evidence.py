"""`silqctl evidence`."""

from pathlib import Path
from typing import Annotated

import typer

from silq_operator.cli.options import EngineOption, FinalOption, NamespaceOption
from silq_operator.cli.run_arguments import StudyArgument, on_disk, say

app = typer.Typer()


@app.command()
def evidence(
    run: StudyArgument,
    session: Annotated[str | None, typer.Argument(metavar="[SESSION]", help="Default: all finished.")] = None,
    transcript: Annotated[bool, typer.Option("--transcript", help="Print the conversation too.")] = False,
    verify: Annotated[bool, typer.Option("--verify", help="Audit again, replay included.")] = False,
    export: Annotated[Path | None, typer.Option(metavar="DIR", help="Copy it, seeds included.")] = None,
    final: FinalOption = False,
    workspace: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Only copy the agent's home from a cluster.")
    ] = None,
    engine: EngineOption = None,
    namespace: NamespaceOption = None,
) -> None:
    """Check a session's hashes, and show its findings; verify or export it."""
    from silq_operator.backends.local import reading

    if workspace and (not session or transcript or verify or export or on_disk(run, namespace)):
        raise typer.BadParameter(
            "--workspace takes an Experiment and a SESSION, and none of the other actions"
        )

    wanted = reading.EvidenceOptions(transcript, verify, export, final, engine)
    if on_disk(run, namespace):
        say(reading.evidence(Path(run), session, wanted))
    else:
        from silq_operator.backends.cluster import cluster
        from silq_operator.backends.cluster import evidence as remote

        if workspace and session:
            say(cluster.call(namespace, remote.workspace, run, session, workspace))
        else:
            say(cluster.call(namespace, remote.evidence, run, session, wanted))

"""`silqctl replace`."""

from pathlib import Path

import typer

from silq_operator.cli.options import NamespaceOption
from silq_operator.cli.run_arguments import SessionArgument, StudyArgument, on_disk, say

app = typer.Typer()


@app.command()
def replace(run: StudyArgument, session: SessionArgument, namespace: NamespaceOption = None) -> None:
    """Register a rerun of a session that infrastructure voided."""
    if on_disk(run, namespace):
        from silq_operator.backends.local import decisions

        granted, launcher = decisions.replace(Path(run), session), "`silqctl run`"
    else:
        from silq_operator.backends.cluster import cluster
        from silq_operator.backends.cluster import decisions as remote

        granted, launcher = cluster.call(namespace, remote.replace, run, session), "the operator"
    say([f"{granted.name} replaces {session}, on the same seeds; {launcher} launches it"])

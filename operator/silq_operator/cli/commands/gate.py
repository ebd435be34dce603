"""`silqctl gate`."""

from pathlib import Path

import typer

from silq_operator.cli.options import NamespaceOption
from silq_operator.cli.run_arguments import StudyArgument, on_disk, say

app = typer.Typer()


@app.command()
def gate(run: StudyArgument, namespace: NamespaceOption = None) -> None:
    """Decide each gated arm from the admitted sessions of the arm before it."""
    if on_disk(run, namespace):
        from silq_operator.backends.local import decisions

        decision = decisions.decide_gates(Path(run))
    else:
        from silq_operator.backends.cluster import cluster
        from silq_operator.backends.cluster import decisions as remote

        decision = cluster.call(namespace, remote.decide_gates, run)
    say(decision.lines)
    raise typer.Exit(int(not decision.complete))

"""`silqctl ready`."""

from pathlib import Path
from typing import Annotated

import typer

from silq_operator.cli.options import EngineOption, NamespaceOption
from silq_operator.cli.run_arguments import StudyArgument, on_disk, say

app = typer.Typer()


@app.command()
def ready(
    run: StudyArgument,
    development: Annotated[
        list[str] | None, typer.Option(metavar="DIR|EXPERIMENT", help="Has an admitted session of a model.")
    ] = None,
    play: Annotated[Path | None, typer.Option(metavar="DIR", help="The --state of `silqctl play`.")] = None,
    production: Annotated[
        str | None, typer.Option(metavar="NAMESPACE", help="On a cluster, where `helm test` left its result.")
    ] = None,
    accept_no_scored_time: Annotated[
        bool, typer.Option("--accept-no-scored-time", help="Practice may use up the whole session.")
    ] = False,
    engine: EngineOption = None,
    namespace: NamespaceOption = None,
) -> None:
    """Add evidence to a Research plan's readiness record; say what is missing."""
    if on_disk(run, namespace):
        from silq_operator.backends.local import ready as readiness

        if production:
            raise typer.BadParameter("a local run checks this machine itself", param_hint="--production")
        runs = [Path(each) for each in development or []]
        lines, complete = readiness.ready(Path(run), runs, play, engine, accept_no_scored_time)
    else:
        from silq_operator.backends.cluster import cluster
        from silq_operator.backends.cluster import ready as remote

        offer = remote.Offer(development or [], play, production, accept_no_scored_time, engine)
        lines, complete = cluster.call(namespace, remote.ready, run, offer)
    say(lines)
    raise typer.Exit(int(not complete))

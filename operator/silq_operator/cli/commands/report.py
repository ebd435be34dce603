"""`silqctl report`."""

from pathlib import Path
from typing import Annotated

import typer

from silq_operator.cli.options import FinalOption, NamespaceOption
from silq_operator.cli.run_arguments import StudyArgument, on_disk

app = typer.Typer()


@app.command()
def report(
    source: StudyArgument,
    output: Annotated[Path, typer.Option(metavar="DIR", help="Gets index.html and all that it needs.")],
    final: FinalOption = False,
    namespace: NamespaceOption = None,
) -> None:
    """Write results, figures and replays that can be published as they are."""
    if on_disk(source, namespace):
        from silq_operator.backends.local.directory import RunDirectory
        from silq_operator.backends.local.survey import survey
        from silq_operator.site.publish import publish

        directory = RunDirectory(Path(source))
        final = final or directory.is_export
        results = publish(survey(directory), lambda name: directory.session(name).replays, output, final)
    else:
        from silq_operator.backends.cluster import cluster
        from silq_operator.backends.cluster import report as remote

        results = cluster.call(namespace, remote.report, source, output, final)
    for arm in results.arms:
        if arm.missing:
            print(f"{arm.name}: no statistics: {'; '.join(arm.missing)}")
    print(f"Report: {output / 'index.html'}")

"""`silqctl report`."""

from pathlib import Path
from typing import Annotated

import typer

from silq_operator.cli.cluster_options import NamespaceOption
from silq_operator.cli.run_arguments import StudyArgument, on_disk

app = typer.Typer()


@app.command()
def report(
    source: StudyArgument,
    output: Annotated[Path, typer.Option(metavar="DIR", help="Gets index.html and all that it needs.")],
    namespace: NamespaceOption = None,
) -> None:
    """Write results, figures and replays that can be published as they are."""
    from silq_operator.cli import reporting

    results = (
        reporting.of_run(Path(source), output)
        if on_disk(source, namespace)
        else reporting.of_cluster(source, namespace, output)
    )
    for arm in results.arms:
        if arm.missing:
            print(f"{arm.name}: no statistics: {'; '.join(arm.missing)}")
    print(f"Report: {output / 'index.html'}")

"""`silqctl report`."""

from pathlib import Path
from typing import Annotated

import typer

from silq_operator.cli.cluster_options import NamespaceOption

app = typer.Typer()


@app.command()
def report(
    source: Annotated[
        str,
        typer.Argument(metavar="DIR|EXPERIMENT", help="A run's directory, or an Experiment on the cluster."),
    ],
    output: Annotated[Path, typer.Option(metavar="DIR", help="Gets index.html and all that it needs.")],
    namespace: NamespaceOption = None,
) -> None:
    """Write results, figures and replays that can be published as they are."""
    from silq_operator.cli import reporting

    on_disk = "/" in source or (Path(source).is_dir() and not namespace)
    results = (
        reporting.of_run(Path(source), output) if on_disk else reporting.of_cluster(source, namespace, output)
    )
    for arm in results.arms:
        if arm.missing:
            print(f"{arm.name}: no statistics: {'; '.join(arm.missing)}")
    print(f"Report: {output / 'index.html'}")

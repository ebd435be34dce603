"""`silqctl stop`."""

from typing import Annotated

import typer

from silq_operator.cli.options import NamespaceOption

app = typer.Typer()


@app.command()
def stop(
    target: Annotated[
        str,
        typer.Argument(
            metavar="DIR|NAME", help="The --output of `silqctl run`, or an Experiment or Session."
        ),
    ],
    namespace: NamespaceOption = None,
) -> None:
    """End sessions, unadmitted, and launch no more."""
    from silq_operator.backends.opening import open_study

    with open_study(target, namespace) as study:
        stopped = study.stop()
    for name in stopped:
        print(f"Asked {name} to stop. Unless its games were already over, it will be unadmitted.")
    if not stopped:
        print(f"Nothing of {target} is running.")

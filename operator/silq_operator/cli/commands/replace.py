"""`silqctl replace`."""

import typer

from silq_operator.cli.options import NamespaceOption, SessionArgument, StudyArgument
from silq_operator.cli.output import say

app = typer.Typer()


@app.command()
def replace(run: StudyArgument, session: SessionArgument, namespace: NamespaceOption = None) -> None:
    """Register a rerun of a session that infrastructure voided."""
    from silq_operator.backends.opening import open_study
    from silq_operator.study.replacement import grant

    with open_study(run, namespace) as study:
        granted = study.change(lambda state: grant(state, session))
    say([f"{granted.name} replaces {session}, on the same seeds; the operator or `silqctl run` launches it"])

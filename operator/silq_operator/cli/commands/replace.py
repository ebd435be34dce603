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
    from silq_operator.study.state import StudyState

    def record(state: StudyState) -> str:
        study.save_replacement(granted := grant(state, session))
        return granted.name

    with open_study(run, namespace) as study:
        say([f"{study.change(record)} replaces {session}, on the same seeds; {study.launcher} launches it"])

"""`silqctl acknowledge`."""

import typer

from silq_operator.cli.options import NamespaceOption, StudyArgument
from silq_operator.cli.output import say

app = typer.Typer()


@app.command()
def acknowledge(experiment: StudyArgument, namespace: NamespaceOption = None) -> None:
    """Let launches go on after a failure, under a name used before, or in a moved run."""
    from silq_operator.backends.opening import open_study
    from silq_operator.study.dispatch import Acknowledgement, dispatch

    with open_study(experiment, namespace) as study:
        notices = study.change(lambda state: Acknowledgement(dispatch(state, study.address).notices)).notices
    say([f"Acknowledged: {each.message}" for each in notices] or ["Nothing to acknowledge."])

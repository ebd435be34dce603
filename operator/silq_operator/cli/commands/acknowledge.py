"""`silqctl acknowledge`."""

import typer

from silq_operator.cli.options import NamespaceOption, StudyArgument
from silq_operator.cli.output import say

app = typer.Typer()


@app.command()
def acknowledge(experiment: StudyArgument, namespace: NamespaceOption = None) -> None:
    """Let launches go on after a failure, under a name used before, or in a moved run."""
    from silq_operator.backends.opening import open_study
    from silq_operator.study.dispatch import dispatch
    from silq_operator.study.state import StudyState

    def record(state: StudyState) -> list[str]:
        if notices := dispatch(state, study.address).notices:
            study.save_acknowledged(notices)
        return [f"Acknowledged: {each.message}" for each in notices]

    with open_study(experiment, namespace) as study:
        say(study.change(record) or ["Nothing to acknowledge."])

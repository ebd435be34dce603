"""What `silqctl status`, `watch`, `acknowledge` and `stop` do on a cluster, and say."""

import asyncio
from collections.abc import Sequence

from rich.console import Group
from rich.live import Live
from rich.text import Text

from silq_operator.api.experiment import Experiment
from silq_operator.api.session import Session
from silq_operator.backends.cluster.cluster import Cluster, call
from silq_operator.controller import conditions
from silq_operator.site.terminal import console, plain, table
from silq_operator.study import deletion

_POLL_SECONDS = 1.0
_ROUTINE = {"Playing", "Starting", "Auditing", "AwaitingSlot", "Admitted", "ReviewWaived"}


def status(name: str | None, namespace: str | None) -> None:
    async def show(cluster: Cluster) -> None:
        if name:
            console().print(glance(await cluster.experiment(name), await cluster.sessions(name)))
        elif experiments := await cluster.experiments():
            console().print(_experiments_table(experiments))
        else:
            print(f"There is no Experiment in the namespace {cluster.kube.name}.")

    call(namespace, show)


def watch(name: str, namespace: str | None) -> int:
    """Returns 0 once every session has finished and none is unadmitted."""
    experiment = call(namespace, _until_complete, name)
    return int(conditions.reason(experiment.status.conditions, "Admitted") == "SessionUnadmitted")


def acknowledge(name: str, namespace: str | None) -> None:
    notices = call(namespace, Cluster.acknowledge, name)
    for line in [f"Acknowledged: {each.message}" for each in notices] or ["Nothing to acknowledge."]:
        console().print(plain(line))


def stop(name: str, namespace: str | None) -> None:
    stopping = call(namespace, Cluster.stop, name)
    for each in stopping:
        print(f"{each} is stopping; unless its games are already over, it will be unadmitted.")
    if not stopping:
        print(f"Nothing of {name} is running.")


def glance(experiment: Experiment, sessions: Sequence[Session]) -> Group:
    spec, state = experiment.spec, experiment.status
    heading = (
        f"{experiment.metadata.name}: {state.phase}. Sessions finished: {state.sessions or 0}, admitted:"
        f" {state.admitted}. Wins: {state.wins}. Spend: {state.spend or '-'}."
        f" ({spec.mode}, {spec.engine}, review {spec.review.lower()})"
    )
    sessions = list(deletion.attempts(experiment, sessions).values())
    rows = table("SESSION PHASE GAMES WINS BEST-DEPTH SPEND RESUMES ADMISSION REASON", map(_row, sessions))
    causes = {
        each.message: each.reason
        for each in state.conditions
        if each.type in ("Complete", "Dispatching") and each.status == "False" and each.reason != "Running"
    }
    notes = [f"{reason}: {message}" for message, reason in causes.items()]
    for session in sessions:
        reason, message = _cause(session)
        if message and reason not in _ROUTINE and message not in causes:
            notes.append(f"{session.metadata.name}: {reason}: {message}")
    return Group(plain(heading), "", rows, *([""] if notes else []), *map(plain, notes))


async def _until_complete(cluster: Cluster, name: str) -> Experiment:
    """A terminal is redrawn; a log gets a line for each change."""
    screen, said = console(), dict[str, Sequence[object]]()
    with Live(console=screen, transient=True, auto_refresh=False) as live:
        while True:
            experiment, sessions = await cluster.experiment(name), await cluster.sessions(name)
            if experiment.status.phase == "Completed":
                break
            if screen.is_terminal:
                live.update(glance(experiment, sessions), refresh=True)
            else:
                for session in sessions:
                    if said.get(session.metadata.name) != (row := _row(session)):
                        said[session.metadata.name] = row
                        spent = f", {session.status.spent}" if session.status.spent else ""
                        screen.print(plain(f"{row[0]}: {row[1]} ({row[-1]}), {row[2]} games ended{spent}"))
            await asyncio.sleep(_POLL_SECONDS)
    screen.print(glance(experiment, sessions))
    return experiment


def _row(session: Session) -> Sequence[object]:
    state, progress = session.status, session.status.progress
    return (
        session.metadata.name,
        state.phase,
        *((progress.games, progress.wins, progress.best_depth) if progress else "---"),
        str(state.spent or "-"),
        state.audit.resumes if state.audit else "-",
        state.admission.state,
        _cause(session)[0],
    )


def _cause(session: Session) -> tuple[str, str]:
    """A deleted Session has no conditions."""
    if found := conditions.find(session.status.conditions, "Admitted"):
        return found.reason, found.message
    return next(((each.code, each.message) for each in session.status.admission.reasons), ("-", ""))


def _experiments_table(experiments: Sequence[Experiment]) -> Text:
    rows = (
        (
            each.metadata.name,
            each.spec.engine,
            each.status.phase,
            each.status.sessions or "-",
            each.status.admitted,
            each.status.wins,
            each.status.spend or "-",
            conditions.reason(each.status.conditions, "Complete") or "-",
        )
        for each in experiments
    )
    return table("EXPERIMENT ENGINE PHASE SESSIONS ADMITTED WINS SPEND REASON", rows)

"""What `silqctl run` and `silqctl stop` do, and say."""

import asyncio
import shlex
from pathlib import Path

from rich.console import Console
from rich.live import Live

from silq_game.engine.installation import open_engine
from silq_game.errors import SilqError
from silq_operator.api.experiment import ExperimentSpec
from silq_operator.api.manifest import load_experiment
from silq_operator.environment import installed_environment
from silq_operator.local.confinement import can_confine
from silq_operator.local.directory import RunDirectory
from silq_operator.local.supervisor import Supervisor
from silq_operator.site import terminal
from silq_operator.site.report import Report, SessionReport
from silq_operator.study.plan import freeze

INTERRUPTED = 130


def run(manifest: Path, output: Path, engine: str | None) -> int:
    """Returns 0 if every session passed its audit, was replaced by one that did, or was skipped."""
    experiment = load_experiment(manifest)
    spec = experiment.spec
    installation = open_engine(engine or ("drill" if spec.engine == "drill" else None))
    if installation.kind != spec.engine:
        raise SilqError(f"{manifest} asks for the engine {spec.engine}, but --engine is {installation.kind}")
    can_confine([arm.model for arm in spec.arms])

    directory = RunDirectory(output)
    directory.register(experiment.metadata.name, freeze(spec, installed_environment(installation.identity)))
    with directory.locked():
        directory.stop_request.unlink(missing_ok=True)
        for name in directory.launched():
            directory.session(name).failure.unlink(missing_ok=True)
    place = "drill" if installation.kind == "drill" else str(installation.root)
    if not (report := _follow(directory, Supervisor(directory, spec, place))):
        return INTERRUPTED
    standing = {(each.arm, each.bundle): each for each in report.sessions if each.phase != "Skipped"}
    return int(any(each.admission.state in ("Pending", "Unadmitted") for each in standing.values()))


def stop(output: Path) -> int:
    """A session whose worker is dead spends nothing; its next worker finds the request."""
    directory = RunDirectory(output)
    spec = ExperimentSpec(**dict(directory.registration().plan.design))
    with directory.locked():
        directory.stop_request.touch()
        for name in directory.launched():
            directory.session(name).stop_request.touch()
    return 0 if _follow(directory, Supervisor(directory, spec, None)) else INTERRUPTED


def _follow(directory: RunDirectory, supervisor: Supervisor) -> Report | None:
    console, said = Console(), set()
    if not console.is_terminal:
        console.width = 200  # a log has no width to fold at
    live = Live(console=console, transient=True, auto_refresh=False)

    def show(sessions: list[SessionReport]) -> None:
        if console.is_terminal:
            live.start()
            live.update(terminal.sessions_table(sessions), refresh=True)
            return
        for line in map(terminal.progress_line, sessions):
            if line.plain not in said:
                said.add(line.plain)
                console.print(line)

    try:
        report = asyncio.run(supervisor.supervise(show))
    except KeyboardInterrupt:
        report = None
    finally:
        live.stop()
    if report:
        console.print(terminal.results(report.sessions))
    for line in [f"Report: {directory.report}"] if report else _left_running(directory):
        console.print(terminal.plain(line), soft_wrap=True)
    return report


def _left_running(directory: RunDirectory) -> list[str]:
    running = []
    for name in sorted(directory.launched()):
        if lock := (session := directory.session(name)).claim():
            lock.close()
        else:
            assignment = session.launch().assignment
            running.append(
                f"  {name}: {assignment.model}, until {assignment.limits.session_time} after its launch"
            )
    if not running:
        return ["Interrupted. Nothing is running; run the same command again to go on."]
    return [
        "Interrupted. These sessions are still running, and still spending if their model is paid for:",
        *running,
        "To follow them and launch the rest, run the same command again.",
        f"To end them, unadmitted: silqctl stop {shlex.quote(str(directory.root))}",
    ]

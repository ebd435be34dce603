"""What `silqctl run` and `silqctl stop` do, and say."""

import asyncio
import shlex
from contextlib import closing
from pathlib import Path

from silq_operator.api.experiment import Experiment, ExperimentSpec
from silq_operator.backends.local.confinement import can_confine
from silq_operator.backends.local.directory import RunDirectory
from silq_operator.backends.local.display import Display
from silq_operator.backends.local.supervisor import Supervisor
from silq_operator.environment import engine_for, installed_environment
from silq_operator.site.report import Report
from silq_operator.study.plan import freeze

INTERRUPTED = 130


def run(experiment: Experiment, output: Path, engine: str | None) -> int:
    """Returns 0 if every session passed its audit, was replaced by one that did, or was skipped."""
    spec = experiment.spec
    installation = engine_for(spec.engine, engine)
    can_confine([arm.model for arm in spec.arms])

    directory = RunDirectory(output)
    directory.register(experiment.metadata.name, freeze(spec, installed_environment(installation.identity)))
    with directory.locked():
        directory.stop_request.unlink(missing_ok=True)
        for name in directory.launched():
            directory.session(name).failure.unlink(missing_ok=True)
    if not (report := _follow(directory, Supervisor(directory, spec, installation))):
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
    display = Display()
    try:
        with closing(display):
            report = asyncio.run(supervisor.supervise(display.progress))
    except KeyboardInterrupt:
        for line in _left_running(directory):
            display.say(line)
        return None
    display.results(report.sessions)
    display.say(f"Report: {directory.report}")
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

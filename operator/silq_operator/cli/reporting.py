"""Where `silqctl report` gets its report."""

import asyncio
from pathlib import Path

from silq_operator.local.directory import RunDirectory
from silq_operator.local.survey import survey
from silq_operator.site.publish import publish
from silq_operator.site.report import Report
from silq_operator.site.resources import report_of
from silq_operator.site.results import Results


def of_run(root: Path, output: Path) -> Results:
    directory = RunDirectory(root)
    return publish(survey(directory), lambda name: directory.session(name).replays, output)


def of_cluster(name: str, namespace: str | None, output: Path) -> Results:
    """From the resources alone, so without replays: those are on the evidence volumes."""
    from silq_operator.cli.cluster import connect

    async def read() -> Report:
        async with connect(namespace) as cluster:
            return report_of(
                await cluster.experiment(name), await cluster.sessions(name), await cluster.trials(name)
            )

    return publish(asyncio.run(read()), None, output)

"""The chart's site, run with `python -m`. Its account may only list resources and pods."""

import argparse
import asyncio
import logging
import time
from dataclasses import dataclass, replace
from pathlib import Path

from kubernetes.aio.client.api_client import ApiClient
from kubernetes.aio.config.incluster_config import load_incluster_config

from silq_game.http.serving import listen
from silq_operator.api.experiment import Experiment
from silq_operator.backends.cluster.client import select
from silq_operator.backends.cluster.resources import read_live
from silq_operator.controller.kube import Namespace
from silq_operator.controller.specs import names
from silq_operator.site.live import Followed, Live
from silq_operator.site.server import server

_FRESH_SECONDS = 10


@dataclass(frozen=True)
class _Reading:
    version: str
    at: float
    followed: Followed

    def is_current(self, experiment: Experiment) -> bool:
        settled = all(each.is_settled for each in self.followed.report.sessions)
        fresh = time.monotonic() - self.at < _FRESH_SECONDS
        return self.version == experiment.metadata.resource_version and (settled or fresh)


class ClusterSource:
    def __init__(self, kube: Namespace) -> None:
        self._kube = kube
        self._readings: dict[str, _Reading] = {}

    async def __call__(self) -> dict[str, Followed]:
        addresses = {
            pod["metadata"]["labels"].get(names.SESSION_UID): names.address(ip, names.SPECTATOR_PORT)
            for pod in await self._kube.select("Pod", {names.ROLE: "game"})
            if (ip := pod["status"].get("podIP"))
        }
        return {
            f"{each.metadata.name}-{each.metadata.uid[:8]}": replace(
                await self._read(each),
                games={
                    name: addresses[uid] for name, uid in each.status.launches.items() if uid in addresses
                },
            )
            for each in await select(self._kube, Experiment)
            if each.status.plan
        }

    async def _read(self, experiment: Experiment) -> Followed:
        metadata = experiment.metadata
        reading = self._readings.get(metadata.uid)
        if not (reading and reading.is_current(experiment)):
            state = await read_live(Namespace(self._kube.client, metadata.namespace), experiment)
            reading = self._readings[metadata.uid] = _Reading(
                metadata.resource_version, time.monotonic(), Followed.of(state)
            )
        return reading.followed


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--archive", required=True, type=Path, metavar="DIR")
    parser.add_argument("--listen", required=True, metavar="ADDRESS")
    parser.add_argument("--namespace", default="", help="default: all")
    options = parser.parse_args()
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    load_incluster_config()  # type: ignore[no-untyped-call]
    async with ApiClient() as client:
        source = ClusterSource(Namespace(client, options.namespace))
        await server(Live(source, options.archive)).serve([listen(options.listen)])


if __name__ == "__main__":
    asyncio.run(main())

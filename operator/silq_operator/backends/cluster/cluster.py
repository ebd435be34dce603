"""A cluster as `kubectl` would reach it, under the user's own rights."""

import asyncio
import re
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Concatenate, ParamSpec, TypeVar

import aiohttp
from kubernetes.aio.client.api_client import ApiClient
from kubernetes.aio.client.configuration import Configuration
from kubernetes.aio.config.config_exception import ConfigException
from kubernetes.aio.config.kube_config import load_kube_config

from silq_game.errors import SilqError
from silq_operator.api.base import ACKNOWLEDGED, STOP, Json, Resource
from silq_operator.api.experiment import Experiment, Notice
from silq_operator.api.session import Session
from silq_operator.api.trial import Trial
from silq_operator.controller.kube import KubeError, Namespace
from silq_operator.controller.specs import names

_PLANNING_SECONDS = 60
P = ParamSpec("P")
T = TypeVar("T")


@dataclass(frozen=True)
class Cluster:
    kube: Namespace

    def elsewhere(self, namespace: str) -> "Cluster":
        return Cluster(Namespace(self.kube.client, checked_name(namespace)))

    async def experiments(self, labels: Mapping[str, str] = {}) -> list[Experiment]:
        return [Experiment.model_validate(each) for each in await self.kube.select("Experiment", labels)]

    async def experiment(self, name: str) -> Experiment:
        if found := await self.kube.get("Experiment", checked_name(name)):
            return Experiment.model_validate(found)
        raise SilqError(
            f"there is no Experiment {name} in the namespace {self.kube.name}; "
            "one that was deleted can still be read with `silqctl report` and `evidence`"
        )

    async def sessions(self, experiment: str) -> list[Session]:
        """In launch order."""
        found = map(Session.model_validate, await self._parts("Session", experiment))
        return sorted(found, key=lambda each: (each.spec.bundle, each.spec.arm))

    async def session(self, experiment: str, name: str) -> Session:
        found = await self.kube.get("Session", checked_name(name))
        if found and (session := Session.model_validate(found)).spec.experiment == experiment:
            return session
        raise SilqError(
            f"the Experiment {experiment} has no Session {name} in the namespace {self.kube.name}"
        )

    async def planned(self, name: str) -> Experiment:
        """Gives the operator a moment to freeze the plan of an Experiment that has just been applied."""
        deadline = time.monotonic() + _PLANNING_SECONDS
        while not (found := await self.experiment(name)).status.conditions and time.monotonic() < deadline:
            await asyncio.sleep(0.2)
        return found

    async def amend(self, resource: Resource, change: Json) -> bool:
        """False, with nothing changed, if the resource is no longer as it was read."""
        metadata = change.get("metadata", {}) | {"resourceVersion": resource.metadata.resource_version}
        try:
            await self.kube.patch(resource.kind, resource.metadata.name, change | {"metadata": metadata})
        except KubeError as error:
            if error.status != 409:
                raise
            return False
        return True

    async def username(self) -> str:
        question = {"apiVersion": "authentication.k8s.io/v1", "kind": "SelfSubjectReview"}
        return str((await Namespace(self.kube.client, "").create(question))["status"]["userInfo"]["username"])

    async def trials(self, experiment: str) -> list[Trial]:
        found = map(Trial.model_validate, await self._parts("Trial", experiment))
        return sorted(found, key=lambda each: (each.spec.session, each.spec.number))

    async def stop(self, name: str) -> list[str]:
        """Stops a Session, or suspends an Experiment and stops what it has launched. Returns the sessions."""
        if await self.kube.get("Experiment", checked_name(name)):
            # A launch is saved only onto the version that it was decided from, so none can follow this.
            suspended = await self.kube.patch("Experiment", name, {"spec": {"suspend": True}})
            launches = Experiment.model_validate(suspended).status.launches
            sessions = [each for each in await self.sessions(name) if each.metadata.name in launches]
        elif found := await self.kube.get("Session", name):
            sessions = [Session.model_validate(found)]
        else:
            raise SilqError(f"there is no Experiment or Session {name} in the namespace {self.kube.name}")
        running = [each.metadata.name for each in sessions if not each.status.finished]
        for each in running:
            await self.kube.patch("Session", each, {"metadata": {"annotations": {STOP: "true"}}})
        return running

    async def acknowledge(self, name: str) -> list[Notice]:
        """Acknowledges the notices that it returns, and none that comes later."""
        experiment = await self.experiment(name)
        if notices := experiment.status.unacknowledged:
            ids = ",".join(sorted(experiment.acknowledged | {each.id for each in notices}))
            await self.kube.patch("Experiment", name, {"metadata": {"annotations": {ACKNOWLEDGED: ids}}})
        return notices

    async def _parts(self, kind: str, experiment: str) -> list[Json]:
        return await self.kube.select(kind, {names.EXPERIMENT: checked_name(experiment)})


@asynccontextmanager
async def connect(namespace: str | None) -> AsyncIterator[Cluster]:
    configuration = Configuration()
    try:
        loader = await load_kube_config(client_configuration=configuration)  # type: ignore[no-untyped-call]
    except ConfigException as error:
        raise SilqError(f"kubectl has no cluster configured: {error}") from None
    namespace = namespace or loader.current_context["context"].get("namespace") or "default"
    try:
        async with ApiClient(configuration) as client:
            yield Cluster(Namespace(client, checked_name(namespace)))
    except (aiohttp.ClientError, TimeoutError) as error:
        raise SilqError(f"the cluster at {configuration.host} does not answer: {error}") from None


def call(
    namespace: str | None,
    action: Callable[Concatenate[Cluster, P], Awaitable[T]],
    /,
    *arguments: P.args,
    **options: P.kwargs,
) -> T:
    async def connected() -> T:
        async with connect(namespace) as cluster:
            return await action(cluster, *arguments, **options)

    return asyncio.run(connected())


def checked_name(name: str) -> str:
    """Names go into paths and selectors."""
    if not re.fullmatch(r"[a-z0-9][-a-z0-9]{0,62}", name):
        raise SilqError(f"{name!r} is not a name that a cluster could have")
    return name

"""Makes a session's pods, after all that they need: policies always come before pods."""

import asyncio
from collections.abc import Sequence

from silq_operator.api.base import Json
from silq_operator.api.experiment import Experiment, Images
from silq_operator.api.session import Session
from silq_operator.controller.kube import KubeError, Namespace
from silq_operator.controller.settings import Settings
from silq_operator.controller.specs import names, network, secrets, volumes
from silq_operator.controller.specs.names import Role
from silq_operator.controller.specs.pods import Pods


class Obstacle(Exception):
    """Something that the session must wait out, and that its status names."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason


async def provision(
    kube: Namespace,
    settings: Settings,
    experiment: Experiment,
    session: Session,
    images: Images,
    roles: Sequence[Role],
) -> None:
    if not roles:
        return

    async def ensure(bodies: Sequence[Json]) -> list[Json]:
        return await asyncio.gather(*(_ensure_own(kube, session, body) for body in bodies))

    if "runner" in roles:
        await _check_credentials(kube, experiment)
    needs = [*network.policies(session, settings), secrets.tokens(session)]
    if session.status.phase in ("Queued", "Starting") and "game" in roles:
        # Once play has begun, a lost claim must never be replaced by an empty one.
        needs += [volumes.evidence(experiment, session, settings), volumes.workspace(session, settings)]
    services = await ensure([network.service(session, role) for role in network.SERVED])
    await ensure(needs)
    ips = {role: each["spec"]["clusterIP"] for role, each in zip(network.SERVED, services, strict=True)}
    pods = Pods(experiment, session, images, settings, ips)
    await ensure([pods.build(role) for role in roles])


async def _ensure_own(kube: Namespace, session: Session, body: Json) -> Json:
    try:
        stored = await kube.ensure(body)
    except KubeError as error:
        if error.status in (403, 422):
            raise Obstacle("CreationRefused", str(error)) from error
        raise
    if stored["metadata"].get("labels", {}).get(names.SESSION_UID) != session.metadata.uid:
        raise Obstacle("NameTaken", f"{body['kind']} {body['metadata']['name']} is not this session's")
    return stored


async def _check_credentials(kube: Namespace, experiment: Experiment) -> None:
    """Without the label, whoever may create an Experiment could put any Secret into a pod."""
    if credentials := experiment.spec.credentials:
        secret = await kube.get("Secret", credentials.secret_name)
        if not secret or secret["metadata"].get("labels", {}).get(names.CREDENTIALS) != "true":
            message = f"there is no Secret {credentials.secret_name} labelled {names.CREDENTIALS}=true"
            raise Obstacle("CredentialsMissing", message)

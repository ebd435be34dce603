"""kopf's whole part: its watches feed the stores and add keys to the queues.

Only `on.event` handlers are used, so kopf adds no finalizer and writes nothing.
"""

from typing import Any, TypeVar

import kopf

from silq_operator.api.base import GROUP, VERSION, Resource
from silq_operator.controller.context import Context
from silq_operator.controller.queue import WorkQueue
from silq_operator.controller.specs import names
from silq_operator.controller.store import Store

R = TypeVar("R", bound=Resource)


def kopf_settings() -> kopf.OperatorSettings:
    settings = kopf.OperatorSettings()
    settings.posting.enabled = False
    settings.scanning.disabled = True
    settings.watching.label_selectors["pods"] = names.SESSION_UID
    settings.watching.connect_timeout = 10
    settings.watching.server_timeout = 300
    settings.watching.client_timeout = 330
    return settings


def kopf_registry(context: Context, experiments: WorkQueue, sessions: WorkQueue) -> kopf.OperatorRegistry:
    registry = kopf.OperatorRegistry()
    kopf.on.login(registry=registry)(kopf.login_with_service_account)

    @kopf.on.event(GROUP, VERSION, "experiments", registry=registry)
    async def experiment_changed(event: kopf.RawEvent, **_: Any) -> None:
        experiment = _absorb(context.experiments, event)
        namespace, name = experiment.metadata.namespace, experiment.metadata.name
        experiments.add((namespace, name))
        for session in context.sessions.known(namespace):
            if session.spec.experiment == name and session.status.phase in ("Queued", "AwaitingGate"):
                sessions.add((namespace, session.metadata.name))

    @kopf.on.event(GROUP, VERSION, "sessions", registry=registry)
    async def session_changed(event: kopf.RawEvent, **_: Any) -> None:
        session = _absorb(context.sessions, event)
        sessions.add((session.metadata.namespace, session.metadata.name))
        experiments.add((session.metadata.namespace, session.spec.experiment))

    @kopf.on.event(GROUP, VERSION, "trials", registry=registry)
    async def trial_changed(event: kopf.RawEvent, **_: Any) -> None:
        _absorb(context.trials, event)

    @kopf.on.event("v1", "pods", registry=registry)
    async def pod_changed(meta: kopf.Meta, **_: Any) -> None:
        sessions.add((meta["namespace"], meta.labels[names.SESSION]))

    return registry


def _absorb(store: Store[R], event: kopf.RawEvent) -> R:
    resource = store.remember(dict(event["object"]))
    if event["type"] == "DELETED":
        store.forget(resource.metadata.namespace, resource.metadata.name)
    return resource

"""Runs the reconcilers, the watches that feed them, and the health and metrics ports."""

import asyncio
from collections.abc import Callable
from functools import partial

import kopf
from kubernetes.aio.client.api_client import ApiClient
from kubernetes.aio.client.configuration import Configuration
from prometheus_client import REGISTRY, start_http_server

from silq_operator.controller import experiments, sessions
from silq_operator.controller.context import Context
from silq_operator.controller.metrics import Metrics
from silq_operator.controller.queue import WorkQueue
from silq_operator.controller.watches import Changes, kopf_registry, kopf_settings

HEALTH_PORT = 8080
METRICS_PORT = 9090
_SESSION_WORKERS = 16
_RESYNC_SECONDS = 60.0


def direct_client() -> ApiClient:
    """Like kopf, it ignores proxy variables. Looking for them, and for a `.netrc`, slows every request."""
    configuration = Configuration.get_default_copy()
    configuration.client_session_kwargs = {"trust_env": False}
    return ApiClient(configuration)


async def run(context: Context, login: Callable[..., kopf.ConnectionInfo | None], host: str) -> None:
    scope = context.settings.watch_namespace
    changes = Changes(
        context,
        WorkQueue(partial(experiments.reconcile, context)),
        WorkQueue(partial(sessions.reconcile, context)),
    )

    async def resync(*_: str) -> float:
        for session in await context.sessions.resync(scope):
            changes.session(session, maybe_gone=True)
        for experiment in await context.experiments.resync(scope):
            changes.experiment(experiment)
        return _RESYNC_SECONDS

    # Before any worker, because dispatch counts the running sessions of every experiment.
    first_delay = await resync()
    queues = {"experiments": changes.experiments, "sessions": changes.sessions, "resync": WorkQueue(resync)}
    asyncio.get_running_loop().call_later(first_delay, queues["resync"].add, (scope, ""))
    REGISTRY.register(Metrics(context, queues))
    start_http_server(METRICS_PORT, host)

    async with asyncio.TaskGroup() as group:
        # One worker for experiments, so that two cannot both take the last room in a quota.
        served = [*queues.values(), *[changes.sessions] * (_SESSION_WORKERS - 1)]
        workers = [group.create_task(queue.work()) for queue in served]
        await kopf.operator(
            registry=kopf_registry(changes, login),
            settings=kopf_settings(),
            standalone=True,
            clusterwide=not scope,
            namespaces=[scope] if scope else [],
            liveness_endpoint=f"http://{host}:{HEALTH_PORT}/healthz",
        )
        for worker in workers:
            worker.cancel()

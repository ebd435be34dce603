"""Reconciles one Session: observe, decide, act, write status once."""

import asyncio
import time
from contextlib import aclosing
from dataclasses import replace
from typing import Any

import httpx

from silq_game.http.protected_client import ProtectedClient
from silq_game.score import Snapshot
from silq_operator.api.experiment import Experiment
from silq_operator.api.session import Session, SessionStatus
from silq_operator.api.trial import TrialSpec
from silq_operator.controller import conditions, lifecycle
from silq_operator.controller.context import Context
from silq_operator.controller.kube import KubeError, Namespace
from silq_operator.controller.pod_view import PodView
from silq_operator.controller.provision import Obstacle, provision
from silq_operator.controller.specs import names, network, secrets, volumes
from silq_operator.controller.specs.names import Role
from silq_operator.controller.summary import QUOTA_FULL
from silq_operator.study import projection
from silq_operator.study.assignment import Assignment
from silq_operator.study.dispatch import AWAITING_SLOT, hold

_POLL_SECONDS = 2.0
"""The game service sends no events, so a session in play is looked at this often."""
_GAME_TIMEOUT = 3.0


async def reconcile(context: Context, namespace: str, name: str) -> float | None:
    session = await context.sessions.find(namespace, name)
    if session is None or session.metadata.deletion_timestamp:
        return None
    kube = context.namespace(namespace)
    if session.status.finished:
        await _release(kube, session)
        return None
    experiment = await context.experiments.find(namespace, session.spec.experiment)
    if experiment is None or not experiment.owns(session):
        return None

    cleared = experiment.status.launches.get(name) == session.metadata.uid
    status, snapshot = (
        await _advance(context, experiment, session) if cleared else (_held(experiment, session), None)
    )
    await _follow_trials(context, session, snapshot)
    progress = status.progress or projection.no_progress(Assignment.of(session).config)
    update = {"observed_generation": session.metadata.generation, "progress": progress}
    await context.sessions.write_status(session, status.model_copy(update=update))
    return _POLL_SECONDS if cleared else None


def _held(experiment: Experiment, session: Session) -> SessionStatus:
    complete = conditions.find(experiment.status.conditions, "Complete")
    crowded = QUOTA_FULL if complete and complete.reason == QUOTA_FULL.reason else AWAITING_SLOT
    cause = hold(experiment.spec, session.spec.arm) or crowded
    return lifecycle.waiting(session.status, time.time(), cause.phase, cause.reason, cause.message)


async def _advance(
    context: Context, experiment: Experiment, session: Session
) -> tuple[SessionStatus, Snapshot | None]:
    plan = experiment.status.plan
    images = plan.environment.images if plan else None
    assert images, "a launch is saved only after its plan"
    kube = context.namespace(session.metadata.namespace)
    claim = volumes.evidence_name(experiment, session)
    pods = await _pods(kube, session)
    seen = lifecycle.Observation(
        now=time.time(),
        images=images,
        pods=pods,
        snapshot=None if session.status.phase == "Auditing" else await _ask_game(kube, session, pods),
    )
    decision = lifecycle.decide(session, seen)
    if decision.stop:
        seen = replace(seen, snapshot=await _ask_game(kube, session, pods, stop=True) or seen.snapshot)
        decision = lifecycle.decide(session, seen)

    status = decision.status
    await asyncio.gather(*(kube.delete("Pod", names.child_name(session, role)) for role in decision.delete))
    try:
        await provision(kube, context.settings, experiment, session, seen.images, decision.create)
    except Obstacle as obstacle:
        phase = "Queued" if session.status.phase == "Queued" and not pods else status.phase
        return lifecycle.waiting(status, seen.now, phase, obstacle.reason, str(obstacle)), seen.snapshot
    return status.model_copy(update={"evidence_claim": claim}), seen.snapshot


async def _pods(kube: Namespace, session: Session) -> dict[Role, PodView]:
    """From the API server itself: that a pod is absent is too weighty a fact to take from a cache."""
    pods: list[Any] = await kube.select("Pod", {names.SESSION_UID: session.metadata.uid})
    return {pod["metadata"]["labels"][names.ROLE]: PodView.of(pod) for pod in pods}


async def _ask_game(
    kube: Namespace, session: Session, pods: dict[Role, PodView], *, stop: bool = False
) -> Snapshot | None:
    game = pods.get("game")
    if not (game and game.running and game.ip):
        return None
    if (tokens := await kube.get("Secret", names.child_name(session, "tokens"))) is None:
        return None
    address = names.address(game.ip, names.PROTECTED_PORT)
    async with aclosing(ProtectedClient(address, secrets.read(tokens, "protected"), _GAME_TIMEOUT)) as client:
        try:
            return await (client.finalise("stopped") if stop else client.snapshot())
        except httpx.HTTPError:
            return None


async def _follow_trials(context: Context, session: Session, snapshot: Snapshot | None) -> None:
    config = Assignment.of(session).config
    for number in range(1, config.games + 1):
        spec = TrialSpec(
            session=session.metadata.name,
            number=number,
            phase=config.place(number)[0],
            engine=session.spec.engine.kind,
        )
        trial = await context.trials.ensure(names.session_child(session, str(number)), spec)
        if not session.owns(trial):
            raise KubeError(409, f"Trial {trial.metadata.name} belongs to an earlier Session")
        if snapshot:
            await context.trials.write_status(trial, projection.trial_status(snapshot.trials[number - 1]))


async def _release(kube: Namespace, session: Session) -> None:
    """Services go first, so that an interrupted release still has a pod to show that it is unfinished."""
    if roles := [role for role, pod in (await _pods(kube, session)).items() if not pod.deleting]:
        await asyncio.gather(
            *(kube.delete("Service", names.child_name(session, role)) for role in network.SERVED)
        )
        await asyncio.gather(*(kube.delete("Pod", names.child_name(session, role)) for role in roles))

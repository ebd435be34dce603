"""Reconciles one Experiment: freezes its plan, makes its Sessions and clears them to launch.

This makes no pod. A Session starts only once it finds itself in the saved `status.launches`.
"""

import time

from silq_operator.api.experiment import Experiment, ExperimentStatus, Notice
from silq_operator.api.session import Session
from silq_operator.api.terms import AgentBudget
from silq_operator.controller import conditions, events, summary
from silq_operator.controller.context import Context
from silq_operator.controller.kube import KubeError
from silq_operator.controller.provision import Obstacle
from silq_operator.controller.specs import names, quota, secrets
from silq_operator.study.assignment import Assignment, assign
from silq_operator.study.dispatch import dispatch
from silq_operator.study.plan import freeze, plan_sha256

_OBSTACLE_SECONDS = 5.0
_QUOTA_SECONDS = 0.2


async def reconcile(context: Context, namespace: str, name: str) -> float | None:
    experiment = await context.experiments.find(namespace, name)
    if experiment is None or experiment.metadata.deletion_timestamp:
        return None
    try:
        status, again = await (_run if experiment.status.plan else _plan)(context, experiment)
    except (Obstacle, KubeError) as error:
        if isinstance(error, KubeError) and error.status not in (403, 422):
            raise
        fact = (False, error.reason if isinstance(error, Obstacle) else "CreationRefused", str(error))
        noted = conditions.updated(experiment.status.conditions, time.time(), Complete=fact)
        status, again = experiment.status.model_copy(update={"conditions": noted}), _OBSTACLE_SECONDS
    update = {"observed_generation": experiment.metadata.generation}
    await context.experiments.write_status(experiment, status.model_copy(update=update))
    await events.post(
        context.namespace(namespace), experiment, experiment.status.conditions, status.conditions
    )
    return again


async def _plan(context: Context, experiment: Experiment) -> tuple[ExperimentStatus, float | None]:
    """The plan is saved before anything is made from it; the write brings the next pass."""
    if (environment := context.environments.get(experiment.spec.engine)) is None:
        message = "the operator's image holds no Sil-Q; register it, then build the images again"
        raise Obstacle("EngineMissing", message)
    plan = freeze(experiment.spec, environment)
    seeds = await context.namespace(experiment.metadata.namespace).ensure(secrets.seeds(experiment))
    planned = (True, "Planned", "the plan is frozen")
    status = ExperimentStatus(
        plan=plan,
        plan_sha256=plan_sha256(plan),
        seed_commitments=secrets.commitments(seeds),
        conditions=conditions.updated([], time.time(), Planned=planned),
    )
    return status, None


async def _run(context: Context, experiment: Experiment) -> tuple[ExperimentStatus, float | None]:
    status = experiment.status
    assert status.plan
    assert status.plan_sha256
    assignments = assign(experiment.metadata.name, status.plan, status.plan_sha256, status.seed_commitments)
    sessions = {each.name: await _session(context, experiment, each) for each in assignments}
    statuses = summary.statuses(sessions)
    finished = {name for name, each in statuses.items() if each.finished}

    notices: list[Notice] = []
    if statuses.keys() - finished - status.launches.keys():
        notices = await _earlier_evidence(context, experiment) + summary.failures(status.launches, statuses)
        notices = [each for each in notices if each.id not in experiment.acknowledged]
    held = summary.unacknowledged(experiment.metadata.name, notices[0]) if notices else None

    launches = dict(status.launches)
    if not held and (due := dispatch(experiment.spec, assignments, launches, finished)):
        if not await _quota_in_force(context, experiment):
            return status, _QUOTA_SECONDS
        running = await _running_agents(context, experiment.metadata.namespace)
        for assignment in due:
            running.append(assignment.agent)
            if not quota.fits(running, context.settings):
                held = summary.QUOTA_FULL
                break
            if session := sessions[assignment.name]:
                launches[assignment.name] = session.metadata.uid
    status = status.model_copy(update={"launches": launches, "unacknowledged": notices})
    status = summary.summarise(experiment.spec, status, statuses, held=held, now=time.time())
    return status, _OBSTACLE_SECONDS if held else None


async def _earlier_evidence(context: Context, experiment: Experiment) -> list[Notice]:
    """A manifest that is applied again after its deletion, as by a sync tool, must not pay again unasked."""
    if experiment.status.launches:
        return []
    meta = experiment.metadata
    claims = await context.namespace(meta.namespace).select(
        "PersistentVolumeClaim", {names.EXPERIMENT: meta.name}
    )
    kept = [each["metadata"] for each in claims if "deletionTimestamp" not in each["metadata"]]
    earlier = [each["name"] for each in kept if names.EVIDENCE in each["labels"]]
    if not earlier:
        return []
    message = f"an Experiment of this name has run before and left evidence, such as the claim {earlier[0]}"
    return [Notice(id=meta.uid, reason="EarlierEvidence", message=message)]


async def _quota_in_force(context: Context, experiment: Experiment) -> bool:
    """A new quota is not enforced until it has a status."""
    namespace = experiment.metadata.namespace
    users = {each.metadata.uid: each for each in context.experiments.known(namespace) if each.status.launches}
    body = quota.resource_quota(context.settings, (users | {experiment.metadata.uid: experiment}).values())
    return "hard" in (await context.namespace(namespace).apply(body)).get("status", {})


async def _session(context: Context, experiment: Experiment, assignment: Assignment) -> Session | None:
    """None for a Session that was launched and has been deleted."""
    if uid := experiment.status.launches.get(assignment.name):
        found = await context.sessions.find(experiment.metadata.namespace, assignment.name)
        return found if found and found.metadata.uid == uid else None
    metadata = names.experiment_child(experiment, assignment.name, {names.ARM: assignment.arm})
    session = await context.sessions.ensure(metadata, assignment.spec)
    if not experiment.owns(session) or session.spec != assignment.spec:
        await context.sessions.refresh(session.metadata.namespace, assignment.name)  # it may have gone
        raise Obstacle("NameTaken", f"Session {assignment.name} is not this experiment's")
    return session


async def _running_agents(context: Context, namespace: str) -> list[AgentBudget]:
    return [
        session.spec.agent
        for experiment in list(context.experiments.known(namespace))
        if experiment.status.phase != "Completed"
        for name, uid in experiment.status.launches.items()
        if (session := await context.sessions.find(namespace, name))
        and session.metadata.uid == uid
        and not session.status.finished
    ]

"""Reconciles one Experiment: freezes its plan, makes its Sessions and clears them to launch.

This makes no pod. A Session starts only once it finds itself in the saved `status.launches`.
"""

import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict

from silq_game.errors import SilqError
from silq_operator.api.experiment import (
    ArmHold,
    DeletedSession,
    Experiment,
    ExperimentStatus,
    Notice,
    Replacement,
)
from silq_operator.api.session import Session
from silq_operator.controller import conditions, events, hosting, records, summary
from silq_operator.controller.context import Context
from silq_operator.controller.kube import KubeError
from silq_operator.controller.provision import Obstacle
from silq_operator.controller.specs import names, quota, secrets
from silq_operator.study import deletion, recorded, spending
from silq_operator.study.assignment import Assignment
from silq_operator.study.dispatch import Hold, dispatch
from silq_operator.study.gate import Result
from silq_operator.study.launch_policy import LaunchPolicy
from silq_operator.study.plan import freeze, plan_sha256

_OBSTACLE_SECONDS = 5.0
_QUOTA_SECONDS = 0.2


async def reconcile(context: Context, namespace: str, name: str) -> float | None:
    experiment = await context.experiments.find(namespace, name)
    if experiment is None or experiment.metadata.deletion_timestamp:
        context.deleted.pop((namespace, name), None)
        records.forget(context, Experiment, namespace, name)
        return None
    await records.keep_experiment(context, experiment)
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
    hosted = environment.model_copy(update={"hosting": hosting.of_chart(context.settings)})
    plan = freeze(experiment.spec, hosted)
    seeds = await context.namespace(experiment.metadata.namespace).ensure(secrets.seeds(experiment))
    planned = (True, "Planned", "the plan is frozen")
    status = ExperimentStatus(
        plan=plan,
        plan_sha256=plan_sha256(plan),
        base_urls=context.settings.base_urls,
        seed_commitments=secrets.commitments(seeds),
        conditions=conditions.updated([], time.time(), Planned=planned),
    )
    return status, None


async def _run(context: Context, experiment: Experiment) -> tuple[ExperimentStatus, float | None]:
    status = experiment.status
    assignments = recorded.assignments_of(experiment)
    gone = {each.name for each in status.deleted}
    present = [
        session
        for each in assignments
        if each.name not in gone and (session := await _session(context, experiment, each))
    ]
    # Each of these is saved before anything is made of it; the write brings the next pass.
    if deleted := deletions_of(context, experiment, present):
        return status.model_copy(update={"deleted": [*status.deleted, *deleted]}), None
    sessions = deletion.attempts(experiment, present)
    if granted := _replacement(sessions.values(), assignments):
        return status.model_copy(update={"replacements": [*status.replacements, granted]}), None
    holds = holds_of(context, experiment, recorded.results_of(assignments, sessions))
    status = status.model_copy(
        update={"holds": [ArmHold(arm=arm, **asdict(each)) for arm, each in holds.items()]}
    )
    skipped = {each.name for each in assignments if each.arm in holds and holds[each.arm].phase == "Skipped"}
    statuses = {name: each.status for name, each in sessions.items()}
    finished = {name for name, each in statuses.items() if each.finished}

    notices: list[Notice] = []
    if statuses.keys() - finished - skipped - status.launches.keys():
        replaced = {each.replaces for each in status.replacements}
        standing = {name: uid for name, uid in status.launches.items() if name not in replaced}
        notices = await _earlier_evidence(context, experiment) + summary.failures(standing, statuses)
        notices = [each for each in notices if each.id not in experiment.acknowledged]
    held = summary.unacknowledged(experiment.metadata.name, notices[0]) if notices else None

    launches = dict(status.launches)
    due = dispatch(experiment.spec, assignments, launches, finished, lambda _, arm: holds.get(arm))
    if due and not held:
        if not await _quota_in_force(context, experiment):
            return status, _QUOTA_SECONDS
        running = await _running(context, experiment.metadata.namespace)
        settings = hosting.settings_for(experiment, context.settings)
        for assignment in due:
            running.append(quota.requests(assignment.agent, settings))
            if not quota.fits(running, settings.quota):
                held = summary.QUOTA_FULL
                break
            launches[assignment.name] = sessions[assignment.name].metadata.uid
    status = status.model_copy(update={"launches": launches, "unacknowledged": notices})
    status = summary.summarise(status, statuses, held=held, skipped=skipped, now=time.time())
    if status.phase == "Running":
        return status, spending.REFRESH_SECONDS
    # A proof rests on another experiment's Session, whose changes bring no pass of this one.
    unready = any(each.reason == "NotReady" for each in holds.values())
    return status, _OBSTACLE_SECONDS if held or unready else None


def holds_of(context: Context, experiment: Experiment, results: Sequence[Result]) -> dict[str, Hold]:
    spec, (plan, _) = experiment.spec, recorded.plan_of(experiment)
    if record := spec.readiness:
        cited = {proof.evidence_sha256 for proof in record.proofs}
        sources = [
            each
            for each in context.sessions.everything()
            if each.status.audit and each.status.audit.evidence_sha256 in cited
        ]
        shown = recorded.shown_by(context.experiments.everything(), sources, plan.environment)
        spec = spec.model_copy(update={"readiness": recorded.verified_proofs(record, shown)})
    spent = (experiment.status.spend or spending.NOTHING).at_least_usd
    standing = LaunchPolicy(
        plan, plan.environment, results, spent
    )  # pods get the plan's environment, or fail
    return {arm.name: held for arm in plan.design.arms if (held := standing.hold(spec, arm.name))}


def deletions_of(
    context: Context, experiment: Experiment, present: Sequence[Session]
) -> list[DeletedSession]:
    """Those of launched Sessions that status does not have yet. All others are forgotten."""
    key, status = (experiment.metadata.namespace, experiment.metadata.name), experiment.status
    saved = {each.name for each in status.deleted}
    unsaved = {
        uid: each
        for uid, each in context.deleted.pop(key, {}).items()
        if status.launches.get(each.metadata.name) == uid and each.metadata.name not in saved
    }
    if unsaved:
        context.deleted[key] = unsaved
    # The store also forgets a Session when it hears, late, that an earlier one of that name has gone.
    alive = {each.metadata.uid for each in present}
    return [deletion.record_of(each) for uid, each in unsaved.items() if uid not in alive]


def _replacement(sessions: Iterable[Session], registered: Sequence[Assignment]) -> Replacement | None:
    """The first request that the rules grant. `silqctl replace` says why they refuse one."""
    for session in sessions:
        if session.replacement_requested:
            with suppress(SilqError):
                return recorded.replacement_of(session, registered)
    return None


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


async def _running(context: Context, namespace: str) -> list[quota.Requests]:
    return [
        quota.requests(session.spec.agent, hosting.settings_for(experiment, context.settings))
        for experiment in list(context.experiments.known(namespace))
        if experiment.status.phase != "Completed"
        for name, uid in experiment.status.launches.items()
        if (session := await context.sessions.find(namespace, name))
        and session.metadata.uid == uid
        and not session.status.finished
    ]

"""What `silqctl ready` does on a cluster, where the proofs are admitted Sessions."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from silq_game.errors import SilqError
from silq_operator.api.base import SELF_TEST
from silq_operator.api.plan import Environment
from silq_operator.api.readiness import Proof, Readiness
from silq_operator.api.session import Session
from silq_operator.backends.cluster.cluster import Cluster
from silq_operator.backends.local import ready as local
from silq_operator.study import readiness, recorded

_REMEDIES = local.REMEDIES | {
    "Development": "get a session of that model admitted here, and pass --development EXPERIMENT",
    "Resources": "pass such an Experiment as --development, or raise agent.memory in a new plan",
    "Production": "run `helm test`, and pass the namespace of its Experiment as --production NAMESPACE",
}


@dataclass(frozen=True)
class Offer:
    development: Sequence[str]
    play: Path | None
    production: str | None
    accept_no_scored_time: bool
    engine: str | None


async def ready(cluster: Cluster, name: str, offer: Offer) -> tuple[list[str], bool]:
    """Proofs given earlier are kept for as long as their Sessions bear them out."""
    plan, plan_sha256 = recorded.plan_of(await cluster.planned(name))
    environment, proofs = plan.environment, []
    for each in offer.development:
        proofs += await _of_development(cluster, each, environment)
    if offer.play:
        proofs.append(local.of_play(offer.play, environment, offer.engine))
    if offer.production:
        proofs.append(await _of_production(cluster.elsewhere(offer.production), environment))
    while True:
        experiment = await cluster.experiment(name)
        record = readiness.of_plan(experiment.spec.readiness, plan_sha256)
        record = recorded.verified_proofs(record, await _still_shown(cluster, record, environment))
        record = readiness.extended(record, proofs, offer.accept_no_scored_time)
        if await cluster.amend(experiment, {"spec": {"readiness": record.wire()}}):
            return readiness.account(plan, record, _REMEDIES)


async def _of_development(cluster: Cluster, name: str, environment: Environment) -> list[Proof]:
    experiment = await cluster.experiment(name)
    readiness.check_environment(name, recorded.plan_of(experiment)[0].environment, environment)
    sessions = await cluster.sessions(name)
    shown = recorded.shown_by([experiment], sessions, environment)
    if proofs := [each for each in shown if each.kind != "Production"]:
        return proofs
    raise readiness.undeveloped(name, [each.status.admission for each in sessions])


async def _of_production(cluster: Cluster, environment: Environment) -> Proof:
    for test in await cluster.experiments({SELF_TEST: "true"}):
        for proof in recorded.shown_by([test], await cluster.sessions(test.metadata.name), environment):
            if proof.kind == "Production":
                return proof
    raise SilqError(f"no `helm test` has passed in the namespace {cluster.kube.name} with this plan's images")


async def _still_shown(cluster: Cluster, record: Readiness, environment: Environment) -> list[Proof]:
    shown = []
    for namespace in {cluster.kube.name, *(each.namespace for each in record.proofs if each.namespace)}:
        there = cluster.elsewhere(namespace)
        sessions = map(Session.model_validate, await there.kube.select("Session", {}))
        shown += recorded.shown_by(await there.experiments(), sessions, environment)
    return shown

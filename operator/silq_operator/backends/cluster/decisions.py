"""What `silqctl review`, `gate` and `replace` do on a cluster. The operator checks each again."""

import time

from silq_game.errors import SilqError
from silq_operator.api.base import REPLACE
from silq_operator.api.experiment import Replacement
from silq_operator.api.session import Admission
from silq_operator.backends.cluster.cluster import Cluster
from silq_operator.study import deletion, gate, readiness, recorded
from silq_operator.study.reviewing import ReviewInput


async def review(
    cluster: Cluster, experiment: str, name: str, opinion: ReviewInput, reviewer: str | None
) -> Admission:
    reviewer = reviewer or await cluster.username()
    while True:
        session = await cluster.session(experiment, name)
        if (audited := recorded.verdict_of(session)) is None:
            raise SilqError(f"{name} has not been audited")
        reviews = [*session.reviews, opinion.review(audited, reviewer, time.time())]
        if await cluster.amend(session, {"reviews": [each.wire() for each in reviews]}):
            return recorded.admission_of(session.model_copy(update={"reviews": reviews}))


async def decide_gates(cluster: Cluster, name: str) -> gate.Decision:
    while True:
        experiment = await cluster.planned(name)
        plan, plan_sha256 = recorded.plan_of(experiment)
        sessions = deletion.attempts(experiment, await cluster.sessions(name))
        results = recorded.results_of(recorded.assignments_of(experiment), sessions)
        decision = gate.decide(plan, results, readiness.of_plan(experiment.spec.readiness, plan_sha256))
        change = {"spec": {"readiness": decision.readiness.wire()}}
        if not decision.gates or await cluster.amend(experiment, change):
            return decision


async def replace(cluster: Cluster, experiment: str, name: str) -> Replacement:
    while True:
        study = await cluster.experiment(experiment)
        attempts = deletion.attempts(study, await cluster.sessions(experiment))
        session = attempts.get(name) or await cluster.session(experiment, name)
        granted = recorded.replacement_of(session, recorded.assignments_of(study))
        if not deletion.is_deletion(session.status.admission):
            await cluster.kube.patch("Session", name, {"metadata": {"annotations": {REPLACE: "true"}}})
            return granted
        wanted = ",".join(sorted(study.to_replace | {name}))
        if await cluster.amend(study, {"metadata": {"annotations": {REPLACE: wanted}}}):
            return granted

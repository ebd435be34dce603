"""`silqctl evidence` on a cluster: copies claims into a run's layout, which is then read like any run."""

import asyncio
import base64
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from silq_game.errors import SilqError
from silq_operator.api.experiment import Experiment
from silq_operator.api.session import Session
from silq_operator.backends.cluster.claims import WORKSPACE_MEBIBYTES, Claims
from silq_operator.backends.cluster.cluster import Cluster
from silq_operator.backends.cluster.study import Study, read_study
from silq_operator.backends.local import outcome, reading
from silq_operator.backends.local.directory import Registration, RunDirectory, SessionDirectory
from silq_operator.backends.local.survey import Survey
from silq_operator.controller.kube import Namespace
from silq_operator.controller.specs import names
from silq_operator.evidence.credentials import secrets_in
from silq_operator.evidence.meter import LogbookMeter
from silq_operator.evidence.record import AuditReport
from silq_operator.site.report import Report, SessionReport
from silq_operator.study import recorded
from silq_operator.study.admission import admit
from silq_operator.study.assignment import Assignment


async def evidence(
    cluster: Cluster, name: str, only: str | None, wanted: reading.EvidenceOptions
) -> Iterator[str]:
    study = await read_study(cluster, name)
    experiment, report, chosen = study.experiment, study.report, _finished(study, only)
    claims = Claims(cluster.kube, experiment)
    directory = _mirror(RunDirectory(claims.cache), experiment, report)
    copies = [_fetch(claims, each, directory.session(key)) for key, each in chosen.items()]
    for failure in filter(None, await asyncio.gather(*copies, return_exceptions=True)):
        raise failure  # only now, so that every reader pod has been removed

    known: dict[str, AuditReport | SessionReport] = {}
    for each in report.sessions:
        (copy := directory.session(each.name)).root.mkdir(exist_ok=True)
        if each.name not in chosen:
            known[each.name] = each
        elif audit := checked(copy, chosen[each.name], each):
            known[each.name] = audit
    secrets = await _secrets(cluster.kube, experiment, [*chosen.values()]) if wanted.export else {}
    run = Survey(directory, known=known)
    if study.deleted:
        return reading.show(run, [*chosen], replace(wanted, final=True), "EXPORTED_DIR {}".format, secrets)
    where = f"{name} {{}} -n {cluster.kube.name}"
    return reading.show(run, [*chosen], wanted, where.format, secrets, reviewer="")


async def workspace(cluster: Cluster, name: str, session: str, target: Path) -> list[str]:
    if target.exists():
        raise SilqError(f"{target} exists already")
    study = await read_study(cluster, name)
    whole = await Claims(cluster.kube, study.experiment).copy_workspace(
        _finished(study, session)[session], target
    )
    cut = "" if whole else f", as far as its first {WORKSPACE_MEBIBYTES} MiB"
    return [f"The agent's home is in {target / 'home'}{cut}. The agent wrote it, and no hash covers it."]


def _finished(study: Study, only: str | None) -> dict[str, Session]:
    meta = study.experiment.metadata
    if only and only not in study.attempts:
        raise SilqError(f"the Experiment {meta.name} has no Session {only} in the namespace {meta.namespace}")
    chosen = {
        key: each for key, each in study.attempts.items() if each.status.finished and only in (None, key)
    }
    if not chosen:
        raise SilqError(f"{only} has not finished" if only else f"no session of {meta.name} has finished")
    return chosen


def _mirror(directory: RunDirectory, experiment: Experiment, report: Report) -> RunDirectory:
    (directory.root / "sessions").mkdir(exist_ok=True)
    directory.save_registration(
        Registration(
            experiment=report.experiment,
            plan_sha256=report.plan_sha256,
            plan=report.plan,
            seed_commitments=experiment.status.seed_commitments,
        )
    )
    directory.save_replacements(experiment.status.replacements)
    if experiment.spec.readiness:
        directory.save_readiness(experiment.spec.readiness)
    for gate in report.gates:
        directory.save_gate(gate)
    return directory


async def _fetch(claims: Claims, session: Session, copy: SessionDirectory) -> None:
    await claims.copy(session, [each.name for each in (copy.state, copy.logs, copy.audit)], copy.root)
    for review in session.reviews:
        copy.add_review(review)


def checked(copy: SessionDirectory, session: Session, told: SessionReport) -> AuditReport | None:
    """Holds a copy to its Session's status, and records what voided it if its audit would not say.

    Whoever can alter the evidence can alter the audit beside it, but not the verdict in status.
    """
    name, saved, audit = session.metadata.name, recorded.verdict_of(session), copy.current_audit()
    if saved is None:
        metered = LogbookMeter(copy.logbook, session.spec.pricing).read().spend
        if metered and metered.at_least_usd > (told.cost_at_least_usd or 0):  # the operator saw only part
            told = told.costing(metered.lower_bound)
        outcome.save(copy, told.restored(audit))
        return audit
    if audit is None:
        changed = ", ".join(copy.changed_since_audit()) or "audit/audit.json"
        raise SilqError(f"{name} has changed since its audit: {changed}")
    if audit.verdict.evidence_sha256 != saved.evidence_sha256:
        raise SilqError(f"the evidence of {name} does not have the hash in its status")
    if {each.code for each in audit.verdict.findings} != {each.code for each in saved.findings}:
        raise SilqError(f"the audit on the claim of {name} has other findings than its status")
    admission = recorded.admission_of(session)
    if admission.state != admit(audit.verdict, Assignment.of(session), session.reviews).state:
        if admission.state != "Unadmitted":
            raise SilqError(f"{name} is {admission.state}, which its evidence would not show")
        outcome.save(copy, told)
    return audit


async def _secrets(kube: Namespace, experiment: Experiment, sessions: Sequence[Session]) -> dict[str, str]:
    """What the runners held."""

    async def read(name: str) -> dict[str, str]:
        data = (await kube.get("Secret", name) or {}).get("data", {})
        return {key: base64.b64decode(value).decode(errors="replace") for key, value in data.items()}

    credentials = experiment.spec.credentials
    secrets = secrets_in(await read(credentials.secret_name)) if credentials else {}
    for session in sessions:
        tokens = await read(names.child_name(session, "tokens"))
        secrets |= {
            f"the {key} token of {session.metadata.name}": tokens[key] for key in tokens if key != "public"
        }
    return secrets

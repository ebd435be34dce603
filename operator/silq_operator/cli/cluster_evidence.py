"""`silqctl evidence` on a cluster: copies claims into a run's layout, which is then read like any run."""

import asyncio
import base64
import os
import shutil
import subprocess
import tarfile
import tempfile
import time
from collections.abc import Iterator, Sequence
from io import BytesIO
from pathlib import Path

from silq_game.errors import SilqError
from silq_operator.api.experiment import Experiment, Images
from silq_operator.api.session import Session
from silq_operator.cli.cluster import Cluster
from silq_operator.controller.kube import Namespace
from silq_operator.controller.pod_view import PodView
from silq_operator.controller.specs import names, pods
from silq_operator.evidence.credentials import secrets_in
from silq_operator.local import reading
from silq_operator.local.directory import Registration, RunDirectory, SessionDirectory
from silq_operator.local.survey import Survey
from silq_operator.site.report import Report, SessionReport
from silq_operator.site.resources import report_of
from silq_operator.study import recorded

_PATIENCE_SECONDS = 300


async def evidence(cluster: Cluster, name: str, only: str | None, wanted: reading.Wanted) -> Iterator[str]:
    experiment, sessions = await cluster.experiment(name), await cluster.sessions(name)
    report = report_of(experiment, sessions, await cluster.trials(name))
    chosen = [await cluster.session(name, only)] if only else sessions
    if not (chosen := [each for each in chosen if each.status.audit and experiment.owns(each)]):
        raise SilqError(f"{only} has not been audited" if only else f"no session of {name} has been audited")
    directory = _mirror(experiment, report)
    assert report.plan.environment.images
    for session in chosen:
        await _fetch(cluster.kube, session, report.plan.environment.images, directory)

    fetched = [each.metadata.name for each in chosen]
    others: dict[str, SessionReport] = {
        each.name: each for each in report.sessions if each.name not in fetched
    }
    for other in others:
        directory.session(other).root.mkdir(exist_ok=True)
    run = Survey(directory, known=others)
    for session in chosen:
        _compare(run, session)
    secrets = await _secrets(cluster.kube, experiment, chosen) if wanted.export else {}
    return reading.show(run, fetched, wanted, lambda each: f"{name} {each} -n {cluster.kube.name}", secrets)


def _mirror(experiment: Experiment, report: Report) -> RunDirectory:
    """It stays, for `inspect view`. It holds seeds, so only its owner may enter."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    directory = RunDirectory(cache / "silq/evidence" / f"{report.experiment}-{experiment.metadata.uid}")
    directory.root.mkdir(mode=0o700, parents=True, exist_ok=True)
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


async def _fetch(kube: Namespace, session: Session, images: Images, directory: RunDirectory) -> None:
    name, claim = session.metadata.name, session.status.evidence_claim
    if not (claim and (stored := await kube.get("PersistentVolumeClaim", claim))):
        raise SilqError(f"the evidence of {name} is gone: there is no claim {claim}")
    pod = (await kube.create(pods.reader(stored, images)))["metadata"]["name"]
    try:
        await _until_running(kube, pod)
        _copy(kube.name, pod, directory.session(name))
    finally:
        await kube.delete("Pod", pod)
    for review in session.reviews:
        directory.session(name).add_review(review)


async def _until_running(kube: Namespace, name: str) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while (found := await kube.get("Pod", name)) and not (pod := PodView.of(found)).ended:
        if pod.running:
            return
        if time.monotonic() > deadline:
            raise SilqError(f"the reader pod does not start: {': '.join(pod.obstacle or ['no cause given'])}")
        await asyncio.sleep(0.2)
    raise SilqError("the reader pod ended before it could be read")


def _copy(namespace: str, pod: str, target: SessionDirectory) -> None:
    if not shutil.which("kubectl"):
        raise SilqError("fetching evidence needs kubectl on PATH")
    parts = [each.name for each in (target.state, target.logs, target.audit)]
    command = ["kubectl", "exec", "--namespace", namespace, pod, "--", "tar", "-cC", "/evidence", *parts]
    with tempfile.TemporaryFile(dir=target.root.parent) as stream:
        done = subprocess.run(command, stdout=stream, stderr=subprocess.PIPE, text=True, check=False)
        if done.returncode:
            raise SilqError(f"cannot read the evidence of {target.root.name}: {done.stderr.strip()}")
        stream.seek(0)
        shutil.rmtree(target.root, ignore_errors=True)
        try:
            with tarfile.open(fileobj=stream) as archive:
                for member in archive:
                    path = (target.root / member.name).resolve()
                    if any(path.is_relative_to(target.root / part) for part in parts) and member.isfile():
                        path.parent.mkdir(parents=True, exist_ok=True)
                        with path.open("wb") as file:
                            shutil.copyfileobj(archive.extractfile(member) or BytesIO(), file)
        except tarfile.TarError as error:
            raise SilqError(f"the evidence of {target.root.name} arrived damaged: {error}") from None


def _compare(run: Survey, session: Session) -> None:
    """Whoever can alter the evidence can alter the audit beside it, but not the verdict in status."""
    name, saved = session.metadata.name, recorded.verdict_of(session)
    found = run.audit(name).verdict
    assert saved
    if found.evidence_sha256 != saved.evidence_sha256:
        raise SilqError(f"the evidence of {name} does not have the hash in its status")
    if {each.code for each in found.findings} != {each.code for each in saved.findings}:
        raise SilqError(f"the audit on the claim of {name} has other findings than its status")
    if (admission := recorded.admission_of(session)).state != run.result(name).admission.state:
        cause = admission.reasons[0].message
        raise SilqError(f"{name} is {admission.state}, which its evidence would not show: {cause}")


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

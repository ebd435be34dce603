"""`silqctl report` on a cluster: results from the resources, and replays from the audits on the claims."""

import asyncio
import sys
from pathlib import Path

from silq_game.errors import SilqError
from silq_operator.api.session import Session
from silq_operator.backends.cluster.claims import Claims
from silq_operator.backends.cluster.cluster import Cluster
from silq_operator.backends.cluster.study import read_study
from silq_operator.evidence.files import Evidence
from silq_operator.evidence.record import AuditReport, read_audit
from silq_operator.site.arms import ended_bundles
from silq_operator.site.publish import publish
from silq_operator.site.results import Results
from silq_operator.site.terminal import plain
from silq_operator.study import deletion


async def report(cluster: Cluster, name: str, output: Path, final: bool) -> Results:
    """Whoever may not read claims still gets the results, and is told why they have no replays."""
    study = await read_study(cluster, name)
    experiment, told = study.experiment, study.report
    ended = ended_bundles(told, final := final or study.deleted)
    claims, missing = Claims(cluster.kube, experiment), dict[str, SilqError]()
    audits, folder = dict[str, AuditReport](), claims.cache / "audits"

    async def fetch(session: Session) -> None:
        try:
            if audit := await _audit(claims, session, Evidence(folder / session.metadata.name)):
                audits[session.metadata.name] = audit
        except SilqError as error:
            missing[session.metadata.name] = error

    await asyncio.gather(
        *(
            fetch(each)
            for each in study.attempts.values()
            if each.spec.bundle in ended
            and (each.status.audit or deletion.is_deletion(each.status.admission))
        )
    )
    if missing:
        first = min(missing)
        others = f" and {len(missing) - 1} more" if len(missing) > 1 else ""
        print(plain(f"No replays of {first}{others}: {missing[first]}"), file=sys.stderr)
    whole = told.model_copy(
        update={"sessions": [each.restored(audits.get(each.name)) for each in told.sessions]}
    )
    return publish(whole, {each: Evidence(folder / each).replays for each in audits}.get, output, final)


async def _audit(claims: Claims, session: Session, copy: Evidence) -> AuditReport | None:
    """Only `audit/` is copied, which is small beside the logs, and only once."""
    saved = session.status.audit

    def is_right(audit: AuditReport | None) -> bool:
        return audit is not None and (not saved or saved.evidence_sha256 == audit.verdict.evidence_sha256)

    if not is_right(audit := read_audit(copy)):
        await claims.copy(session, [copy.audit.name], copy.root)
        if not is_right(audit := read_audit(copy)) and saved:
            raise SilqError("the audit on its claim is not the one in its status")
    return audit

"""Evidence for other machines: exported in a run directory's layout, and verified from nothing else."""

import os
import shutil
import tempfile
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from silq_game.errors import SilqError
from silq_game.rules.score import Outage
from silq_operator.api.session import UNLAUNCHED
from silq_operator.audit.examine import examine
from silq_operator.backends.local import outcome
from silq_operator.backends.local.directory import RunDirectory, SessionDirectory
from silq_operator.backends.local.survey import Survey
from silq_operator.environment import engine_for, installed_environment
from silq_operator.evidence.credentials import secrets_in
from silq_operator.evidence.record import AuditReport
from silq_operator.site.arms import has_ended, replaceable


def export(run: Survey, names: Sequence[str], target: Path, secrets: Mapping[str, str], final: bool) -> None:
    """All or nothing. Attempts that are not named stay in the record, without their evidence."""
    if target.exists():
        raise SilqError(f"{target} exists already")
    bundles = {run.result(name).assignment.bundle for name in names}
    report = run.report()
    sessions = report.sessions
    for each in sessions:
        if each.bundle in bundles and not has_ended(each):
            raise SilqError(
                f"an export reveals the seeds of bundle {each.bundle}, and {each.name} has yet to end"
            )
    for each in [] if final else replaceable(report):
        if each.bundle in bundles:
            raise SilqError(
                f"an export reveals the seeds of bundle {each.bundle}, which a replacement of {each.name} "
                "would play again; replace it first, or pass --final if you will not"
            )
    files = [path for path in run.directory.public_files if path.exists()]
    files += run.directory.root.glob("gates/*.json")
    for name in names:
        session = run.directory.session(name)
        files += (own := list(_files(session)))
        _refuse_credentials(session, own, secrets)
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        for path in files:
            copy = Path(scratch, "bundle", path.relative_to(run.directory.root))
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)
        for each in sessions:
            if each.name not in names and each.phase not in UNLAUNCHED:
                outcome.save(RunDirectory(Path(scratch, "bundle")).session(each.name), outcome.left_out(each))
        Path(scratch, "bundle").rename(target)


def verify(run: Survey, name: str, engine: str | None) -> str:
    """Audits again, on any build of the game that plays the same, and compares."""
    recorded, terms = run.audit(name), run.result(name).assignment
    installation = engine_for(terms.engine.kind, engine)
    outages = [
        Outage(start=each.start, end=each.end) for each in recorded.downtime if each.cause == "agent_pod"
    ]
    again, _ = examine(run.directory.session(name), terms, installation, outages)
    same_prompt = installed_environment(None).prompt_sha256 == run.registration.plan.environment.prompt_sha256
    excused = () if same_prompt else ("PromptMismatch", "RequestMismatch")

    def substance(audit: AuditReport) -> dict[str, object]:
        fatal = {each.code for each in audit.verdict.findings if each.fatal and each.code not in excused}
        return {
            "terms": audit.assignment,
            "fatal findings": fatal,
            "games": audit.snapshot,
            "spend": audit.verdict.spend,
        }

    if differing := [part for part, value in substance(again).items() if value != substance(recorded)[part]]:
        found = "".join(f"; {each.code}: {each.message}" for each in again.verdict.findings if each.fatal)
        raise SilqError(f"{name}: auditing again gives other {' and '.join(differing)}{found}")
    caveat = "" if same_prompt else "; its requests were not checked, since this release has another prompt"
    return f"{name}: audited again, with the same result{caveat}"


def _files(session: SessionDirectory) -> Iterator[Path]:
    yield from session.files()
    yield from filter(Path.exists, [outcome.path_of(session)])
    for folder in (session.audit, session.root / "reviews"):
        yield from (path for path in folder.rglob("*") if path.is_file())


def _refuse_credentials(session: SessionDirectory, files: Sequence[Path], known: Mapping[str, str]) -> None:
    """The runner writes none, but a provider's error may quote a key."""
    import inspect_ai.log  # noqa: F401 (teaches zipfile the compression of Inspect's logs)

    secrets = {**secrets_in(os.environ), **known}
    if session.launch_file.exists():
        launch = session.launch()
        secrets |= {"the protected token": launch.protected_token, "the shell's token": launch.shell_token}
    for path in files:
        for content in _contents(path):
            if leaked := next((name for name, value in secrets.items() if value.encode() in content), None):
                raise SilqError(f"nothing was exported: {path} holds {leaked}")


def _contents(path: Path) -> Iterator[bytes]:
    if path.suffix == ".eval" and zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            yield from map(archive.read, archive.namelist())
    else:
        yield path.read_bytes()

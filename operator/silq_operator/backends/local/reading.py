"""What `silqctl evidence` shows a reviewer."""

import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import inf
from pathlib import Path

from silq_game.errors import SilqError
from silq_operator.api.session import Admission
from silq_operator.audit import boundary
from silq_operator.backends.local import bundle
from silq_operator.backends.local.decisions import open_run
from silq_operator.backends.local.survey import Survey
from silq_operator.evidence import downtime, logbook
from silq_operator.evidence.record import AuditReport
from silq_operator.evidence.transcript import calls_in, text_of
from silq_operator.site.arms import replaceable
from silq_operator.site.report import SessionReport


@dataclass(frozen=True)
class EvidenceOptions:
    transcript: bool
    verify: bool
    export: Path | None
    final: bool
    engine: str | None


def evidence(path: Path, name: str | None, wanted: EvidenceOptions) -> Iterator[str]:
    directory = open_run(path)
    # Hashing the other sessions would take longer than all the rest.
    others = [each for each in directory.assignments() if name and each.name != name and not wanted.export]
    run = Survey(
        directory, known={each.name: SessionReport.of(each, "Queued", Admission()) for each in others}
    )
    audited = [each.name for each in run.assignments if run.directory.session(each.name).audit.exists()]
    voided = [each for each, told in run.outcomes.items() if not (told.session.left_out or each in audited)]
    if not (names := [name] if name else audited + voided):
        raise SilqError(f"no session in {path} has been audited")
    wanted = replace(wanted, final=wanted.final or directory.is_export)
    return show(run, names, wanted, lambda each: f"{shlex.quote(str(path))} {each}", {})


def show(
    run: Survey,
    names: Sequence[str],
    wanted: EvidenceOptions,
    arguments: Callable[[str], str],
    secrets: Mapping[str, str],
    reviewer: str = " --reviewer NAME",
) -> Iterator[str]:
    """`arguments` name a session to another command. No export holds `secrets`."""
    voided = set() if wanted.final else {each.name for each in replaceable(run.report())}
    for each in names:
        unaudited = each in run.outcomes and each not in run.audits
        yield from _heading(run, each)
        yield from _remains(run, each) if unaudited else _findings(run, each, arguments(each) + reviewer)
        if each in voided:
            yield f"  rerun     silqctl replace {arguments(each)}"
        if wanted.transcript:
            yield from _transcript(run.directory.session(each).logbook)
        if wanted.verify:
            yield (
                f"{each}: there is no audit to repeat"
                if unaudited
                else bundle.verify(run, each, wanted.engine)
            )
        yield ""
    if wanted.verify:
        yield f"Sessions checked: {len(names)}. None differs from its record."
    if wanted.export:
        bundle.export(run, names, wanted.export, secrets, wanted.final)
        yield f"Exported. To check it anywhere: silqctl evidence {shlex.quote(str(wanted.export))} --verify"


def _heading(run: Survey, name: str) -> Iterator[str]:
    result, told, session = run.result(name), run.outcomes.get(name), run.directory.session(name)
    if told and told.files_sha256 != session.sha256():
        raise SilqError(f"the files of {name} have changed since they were fetched")
    digest = told.files_sha256 if told else run.audit(name).verdict.evidence_sha256
    yield f"{name}: {result.admission.state} ({result.assignment.model} on {result.assignment.engine.kind})"
    yield f"  evidence  {digest} (every file matches)" if session.files() else "  evidence  none"
    yield from (f"  reason    {reason.code}: {reason.message}" for reason in result.admission.reasons)


def _remains(run: Survey, name: str) -> Iterator[str]:
    """Of a session that has no audit."""
    session, last = run.directory.session(name), run.outcomes[name].session
    progress = last.progress
    if progress.launched_at:
        yield f"  last seen {progress.games} games ended, {progress.wins} won, {progress.best_depth} ft"
    yield f"  usage     {last.spend or 'unpriced'}"
    if any(session.state.glob("*")):
        yield f"  journal   silqctl verify {shlex.quote(str(session.root))}"


def _findings(run: Survey, name: str, review_arguments: str) -> Iterator[str]:
    audit, session, result = run.audit(name), run.directory.session(name), run.result(name)
    verdict, snapshot, usage = audit.verdict, audit.snapshot, audit.usage
    if snapshot:
        whole = "complete" if snapshot.schedule_complete else "incomplete"
        yield f"  ending    {snapshot.ending}; the schedule is {whole}"
        for game in snapshot.trials:
            yield f"  game {game.trial:<4} {game.phase}: {game.status}, {game.depth} ft, {game.keys} keys"
    if audit.downtime or verdict.resumes:
        yield f"  downtime  {_downtime(audit)}"
    yield f"  frames    {', '.join(f'{count} {sight}' for sight, count in audit.frames.items()) or 'none'}"
    yield (
        f"  usage     {usage.calls} calls ({usage.unmetered_calls} unmetered), {usage.tokens.total} tokens, "
        f"{verdict.spend or 'unpriced'}"
    )
    for review in session.reviews():
        by = f"{review.reviewer} ({review.reviewer_kind})"
        yield f"  review    {review.verdict} by {by}, {review.at}: {review.notes}"
    yield f"  log       inspect view --log-dir {shlex.quote(str(session.logs))}"
    if result.admission.state == "AwaitingReview":
        named = "".join(
            f" --finding {code}" for code in dict.fromkeys(each.code for each in verdict.findings)
        )
        yield (
            f"  next      silqctl review {review_arguments} --accept{named} "
            f"--evidence {verdict.evidence_sha256[:12]} --as KIND --notes TEXT"
        )


def _downtime(audit: AuditReport) -> str:
    causes = dict.fromkeys(each.cause for each in audit.downtime)
    shares = (
        f"{cause} {downtime.seconds([each for each in audit.downtime if each.cause == cause], 0, inf):.1f} s"
        for cause in causes
    )
    return f"{audit.verdict.downtime_seconds} s ({', '.join(shares)}); resumes: {audit.verdict.resumes}"


def _transcript(path: Path) -> Iterator[str]:
    """What anyone said is indented, so that it cannot pass for a heading."""
    commands = results = 0
    for record in logbook.read(path):
        if (
            not isinstance(record, logbook.Said | logbook.Nudged | logbook.Cut | logbook.ModelReplied)
            or not record.message
        ):
            continue
        role = record.message.get("role")
        results += role == "tool"
        if text := text_of(record.message):
            yield f"--- result {results}" if role == "tool" else f"--- {role}"
            yield from (f"    {line}" for line in text.splitlines())
        for call in calls_in(record.message, record.at):
            commands += 1
            yield f"--- command {commands}" + "".join(
                f" [flag: {each}]" for each in boundary.flags(call.command)
            )
            yield from (f"    {line}" for line in call.command.splitlines())

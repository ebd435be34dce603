"""The audit's checks. Each takes what has been read from the evidence and yields what is wrong with it."""

from collections.abc import Iterator, Sequence

from silq_game.score import Snapshot
from silq_operator.evidence import logbook
from silq_operator.evidence.files import Evidence, file_sha256
from silq_operator.study.admission import FatalCode, Finding, differences_from, fatal, for_review
from silq_operator.study.assignment import Assignment

Records = Sequence[logbook.Record]

_STOP_CODES: dict[logbook.StopCause, FatalCode] = {
    "provider_failed": "ProviderFailed",
    "shell_lost": "ShellLost",
    "too_many_resumes": "TooManyResumes",
}


def of_terms(assignment: Assignment, snapshot: Snapshot) -> Iterator[Finding]:
    if differences := differences_from(assignment, snapshot):
        yield fatal("TermsMismatch", f"the journal differs from the plan in: {', '.join(differences)}")


def of_ending(snapshot: Snapshot, records: Records) -> Iterator[Finding]:
    # Whatever the journal says: a session can expire between the runner giving up and the game hearing of it.
    if stop := next((record for record in records if isinstance(record, logbook.Stopping)), None):
        yield fatal(_STOP_CODES[stop.cause], stop.detail)
    elif snapshot.ending == "stopped":
        yield fatal("Stopped", "the session was stopped before its games were over")
    elif snapshot.ending == "forfeited":
        yield for_review("Forfeited", "the agent would not go on; its remaining games are zeros")
    elif snapshot.ending is None:
        yield fatal("NotEnded", "the journal has no ending")
    if crashes := sum(trial.crashes for trial in snapshot.trials):
        yield for_review("EngineCrashed", f"keys refused because they crash or hang the game: {crashes}")


def of_log(
    evidence: Evidence, assignment: Assignment, snapshot: Snapshot | None, records: Records
) -> Iterator[Finding]:
    if not records:
        yield fatal("LogMissing", "the runner left no log")
        return
    header, last = records[0], records[-1]
    if not (isinstance(header, logbook.Opened) and header.is_for(assignment)):
        yield fatal("TermsMismatch", "the runner's log is of another session, plan or model")
    if not isinstance(last, logbook.Finished):
        yield fatal("LogUnfinished", "the runner's log ends before the session was scored")
        return
    if not (log := evidence.logs / last.log).is_file():
        yield fatal("LogMissing", f"Inspect's log {last.log} is missing")
    elif file_sha256(log) != last.log_sha256:
        yield fatal("LogInvalid", f"Inspect's log {last.log} changed after it was written")
    if snapshot and (changed := [name for name, value in snapshot if value != getattr(last.snapshot, name)]):
        yield fatal("SnapshotMismatch", f"the journal differs from what was scored in: {', '.join(changed)}")


def count_resumes(snapshot: Snapshot, records: Records) -> int:
    attempts = [record.at for record in records if isinstance(record, logbook.Attempt)]
    return sum(snapshot.ended_at is None or at < snapshot.ended_at for at in attempts[1:])


def of_interruptions(assignment: Assignment, snapshot: Snapshot, records: Records) -> Iterator[Finding]:
    first = next((record for record in records if isinstance(record, logbook.Attempt)), None)
    if first and first.keys:
        yield fatal("ConversationLost", f"keys played before the runner's log begins: {first.keys}")
    resumes, allowed = count_resumes(snapshot, records), assignment.limits.resumes
    if resumes > allowed and snapshot.ending != "stopped":
        yield fatal("TooManyResumes", f"the conversation resumed {resumes} times; {allowed} are allowed")
    restarts = sum(isinstance(record, logbook.ShellBoot) for record in records) - 1
    waits = [record.at - record.since for record in records if isinstance(record, logbook.ShellOutage)]
    if restarts > 0 or waits:
        message = f"restarts of the agent's shell: {max(0, restarts)}; time without it: {sum(waits):.1f} s"
        yield for_review("ShellInterrupted", message)

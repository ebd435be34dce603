"""What an audit leaves in `audit/audit.json`."""

from collections.abc import Sequence
from typing import Literal

from silq_game.score import Snapshot
from silq_game.strict import Strict
from silq_operator.evidence import downtime, logbook
from silq_operator.study.admission import Verdict
from silq_operator.study.assignment import Assignment


class Usage(Strict):
    """Over every attempt. `tokens` is a lower bound unless `unmetered_calls` is zero."""

    calls: int
    unmetered_calls: int
    tokens: logbook.Tokens

    @classmethod
    def of(cls, records: Sequence[logbook.Record]) -> "Usage":
        replies = [record for record in records if isinstance(record, logbook.Replied)]
        metered = [reply.tokens for reply in replies if reply.tokens]
        calls = sum(isinstance(record, logbook.Requested) for record in records)
        calls += sum(
            record.tries.made - 1
            for record in records
            if isinstance(record, logbook.Replied | logbook.Unanswered)
        )
        totals = {kind: sum(getattr(each, kind) for each in metered) for kind in logbook.Tokens.model_fields}
        return cls(calls=calls, unmetered_calls=calls - len(metered), tokens=logbook.Tokens(**totals))


class Audit(Strict):
    """The verdict in full, and what it rests on."""

    format: Literal["silq-audit-1"] = "silq-audit-1"
    assignment: Assignment
    verdict: Verdict
    snapshot: Snapshot | None
    """As replayed; null if the journal did not replay."""
    downtime: list[downtime.Downtime]
    usage: Usage

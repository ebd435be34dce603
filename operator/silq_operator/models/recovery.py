"""What to try next after a request has failed. No I/O.

A provider's error does not reliably say whether the provider or the conversation is at fault, so this finds
out. A control request holds the opening prompt alone. If it fails too, the fault is the provider's or the
account's, and is waited out. If it is answered and the conversation still is not, the conversation is tried
without its older or its newest turns.
"""

import random
from collections import Counter
from dataclasses import dataclass
from typing import Literal

from silq_operator.evidence.logbook import FailureKind
from silq_operator.models.failures import Failure
from silq_operator.study.model_wait import WaitReason

Remedy = Literal[
    "same", "control", "drop_older", "drop_newest_1", "drop_newest_2", "drop_newest_4", "drop_all"
]
Surrender = Literal["retries_spent", "prompt_too_long", "refused"]

OUTAGE_PATIENCE_SECONDS = 300
"""How long an error that looks like an outage is taken at its word. Most pass by themselves."""
LONGEST_PAUSE_SECONDS = 30
_LOOKS_LIKE_OUTAGE = ("unavailable", "rate_limited", "key", "credit")
_DIAGNOSIS: tuple[Remedy, ...] = (
    *("same", "control", "same"),
    # The older turns go first: dropping the newest would also cure an overflow, but only for one turn.
    *("drop_older", "drop_newest_1", "drop_newest_2", "drop_newest_4", "drop_all"),
)
_REMEDIES: dict[FailureKind, tuple[Remedy, ...]] = {
    "too_long": ("drop_older", "drop_newest_1", "drop_all"),
    # A filter's false alarms often pass, and the model should lose as little as will do.
    "filtered": (
        *("same", "same", "drop_newest_1", "same", "drop_newest_2", "same", "drop_newest_4", "same"),
        *("drop_older", "same", "same", "same", "drop_all"),
    ),
}
_REASONS: dict[FailureKind, WaitReason] = {
    "unavailable": "ProviderUnavailable",
    "rate_limited": "RateLimited",
    "key": "KeyRefused",
    "credit": "CreditExhausted",
    "filtered": "ContentFiltered",
    "rejected": "RequestRefused",
    "too_long": "RequestRefused",
}


@dataclass(frozen=True)
class Step:
    remedy: Remedy
    pause: float = 0.0


def pause_after(failures: int) -> float:
    """Sessions that fail together should not all come back together."""
    return min(2.0 ** min(failures - 1, 10), LONGEST_PAUSE_SECONDS) * random.uniform(0.8, 1)


def reason_for(kind: FailureKind) -> WaitReason:
    return _REASONS[kind]


class Recovery:
    """For one model call, from its first request until a reply to the conversation."""

    def __init__(self, most_retries: int | None, refusal_seconds: float, now: float) -> None:
        self._most_retries, self._refusal_seconds = most_retries, refusal_seconds
        self._remedy: Remedy = "same"
        self._tried: Counter[FailureKind] = Counter()
        self._failures = self._outages = 0
        self._last: FailureKind = "unavailable"
        self._last_at = now
        self._outage_since: float | None = None
        self._refused_for = 0.0
        self._dropped_all = self._account_refused = False

    def reason(self, failure: Failure) -> WaitReason:
        """For status. A client error that even the opening prompt gets is the account's, however worded."""
        if self._remedy == "control":
            self._account_refused = failure.kind in ("rejected", "rate_limited")
        if self._account_refused and failure.kind in ("rejected", "rate_limited"):
            return "AccountRefused"
        return reason_for(failure.kind)

    def after_failure(self, failure: Failure, now: float) -> Step | Surrender:
        kind, remedy, elapsed = failure.kind, self._remedy, now - self._last_at
        self._failures, self._last_at = self._failures + 1, now
        if kind == "too_long" and remedy in ("control", "drop_all"):
            return "prompt_too_long"
        looks_like_outage = kind in _LOOKS_LIKE_OUTAGE
        if looks_like_outage or (remedy == "control" and kind != "filtered"):
            self._outages += 1
            if self._most_retries is not None and self._outages > self._most_retries:
                return "retries_spent"
        elif self._has_refused_long_enough(kind, remedy, elapsed):
            return "refused"

        if remedy == "control":
            self._tried.clear()
            self._outage_since, self._remedy = None, "same"
        elif not (looks_like_outage and self._is_patient(now)):
            self._last, self._remedy = kind, self._next_remedy(kind)
        if not looks_like_outage:
            self._outage_since = None
        # Once a control request has been answered, waiting is unlikely to help.
        hurry = kind == "too_long" or (kind != "filtered" and self._remedy.startswith("drop"))
        pause = (
            0.0 if hurry and not self._dropped_all and not looks_like_outage else pause_after(self._failures)
        )
        return Step(self._remedy, max(pause, failure.retry_after or 0.0))

    def after_control_answered(self, now: float) -> Step:
        self._last_at, self._account_refused = now, False
        self._remedy = self._next_remedy(self._last)
        return Step(self._remedy)

    def _has_refused_long_enough(self, kind: FailureKind, remedy: Remedy, elapsed: float) -> bool:
        """Only a refusal of the conversation counts, and not one that a control request shares."""
        if kind == "rejected" and self._tried[kind] <= _DIAGNOSIS.index("control"):
            return False
        self._refused_for += elapsed if self._failures > 1 else 0.0
        self._dropped_all |= remedy == "drop_all"
        return self._dropped_all and self._refused_for >= self._refusal_seconds

    def _is_patient(self, now: float) -> bool:
        self._outage_since = now if self._outage_since is None else self._outage_since
        return now - self._outage_since < OUTAGE_PATIENCE_SECONDS

    def _next_remedy(self, kind: FailureKind) -> Remedy:
        remedies = _REMEDIES.get(kind, _DIAGNOSIS)
        self._tried[kind] += 1
        return remedies[(self._tried[kind] - 1) % len(remedies)]

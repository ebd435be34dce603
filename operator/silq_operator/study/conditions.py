"""Reads and updates Kubernetes' standard conditions."""

from typing import Literal

from silq_operator.api.base import Condition
from silq_operator.study.projection import timestamp

_STATUS: dict[bool | None, Literal["True", "False", "Unknown"]] = {
    True: "True",
    False: "False",
    None: "Unknown",
}

Fact = tuple[bool | None, str, str]
"""Whether a condition holds (None for unknown), the reason and the message."""


def find(conditions: list[Condition], name: str) -> Condition | None:
    return next((each for each in conditions if each.type == name), None)


def reason(conditions: list[Condition], name: str) -> str | None:
    found = find(conditions, name)
    return found.reason if found else None


def updated(conditions: list[Condition], now: float, **facts: Fact) -> list[Condition]:
    """The transition time moves only when the status flips. Conditions that are not named stay."""
    merged = {each.type: each for each in conditions}
    for name, (holds, reason, message) in facts.items():
        old, status = merged.get(name), _STATUS[holds]
        since = old.last_transition_time if old and old.status == status else timestamp(now)
        merged[name] = Condition(
            type=name, status=status, reason=reason, message=message, last_transition_time=since
        )
    return list(merged.values())

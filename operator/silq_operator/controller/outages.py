"""Records when an agent's pod was away, and why. No I/O.

The audit counts only these outages of the shell as downtime, so an agent must not be able to cause one.
"""

from collections.abc import Sequence

from silq_operator.api.agent_pod import AgentOutage
from silq_operator.controller.pod_view import PodView
from silq_operator.study.projection import seconds_of, timestamp


def is_open(known: Sequence[AgentOutage]) -> bool:
    return bool(known) and known[-1].end is None


def updated(known: list[AgentOutage], pod: PodView | None, now: float) -> list[AgentOutage]:
    """Updates the outages from a pod that has been made. An outage keeps the cause that began it."""
    loss = pod.loss if pod else ("Deleted", None)
    if is_open(known):
        if pod and pod.running and not loss:
            return closed(known, pod.started_at if pod.started_at >= seconds_of(known[-1].start) else now)
    elif loss:
        return [*known, AgentOutage(cause=loss[0], start=timestamp(min(loss[1] or now, now)))]
    return known


def closed(known: list[AgentOutage], end: float) -> list[AgentOutage]:
    if not is_open(known):
        return known
    *earlier, last = known
    # Self-inflicted outages are dropped: an agent could cause any number, and a status has a size limit.
    return (
        earlier
        if last.cause == "SelfInflicted"
        else [*earlier, last.model_copy(update={"end": timestamp(end)})]
    )


def downtime(known: Sequence[AgentOutage]) -> list[dict[str, float]]:
    """The finished outages, in the form that the audit takes."""
    return [{"start": seconds_of(each.start), "end": seconds_of(each.end)} for each in known if each.end]

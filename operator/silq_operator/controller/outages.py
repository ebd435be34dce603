"""When an agent's pod was away, and whose doing that was. No I/O.

The audit counts only these outages of the shell as downtime, so none may be an agent's to bring about.
"""

from collections.abc import Sequence

from silq_operator.api.agent_pod import AgentOutage
from silq_operator.controller.pod_view import PodView
from silq_operator.study.projection import seconds_of, timestamp


def is_open(known: Sequence[AgentOutage]) -> bool:
    return bool(known) and known[-1].end is None


def followed(known: list[AgentOutage], pod: PodView | None, now: float) -> list[AgentOutage]:
    """For a session whose agent's pod has been made. An outage keeps the cause that began it."""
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
    # An agent could make any number of its own, and a status has a size limit.
    return (
        earlier
        if last.cause == "SelfInflicted"
        else [*earlier, last.model_copy(update={"end": timestamp(end)})]
    )


def downtime(known: Sequence[AgentOutage]) -> list[dict[str, float]]:
    """As the audit takes them."""
    return [{"start": seconds_of(each.start), "end": seconds_of(each.end)} for each in known if each.end]

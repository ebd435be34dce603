"""What is known of an agent's pod: what it used, and when it was away."""

from typing import Literal

from pydantic import Field

from silq_operator.api.base import Model, Timestamp

OutageCause = Literal["Deleted", "Disrupted", "NodeLost", "SelfInflicted"]
Budget = Literal["cpu", "memory", "workspace"]


class AgentOutage(Model):
    cause: OutageCause
    """Every cause but SelfInflicted counts as downtime. That kind is listed only while it lasts."""
    start: Timestamp
    """When the pod was lost or, if Kubernetes does not say, when the operator noticed."""
    end: Timestamp | None = None
    """When a shell ran again."""


class Counters(Model):
    cpu_seconds: float = 0.0
    """Processor time used."""
    throttled_seconds: float = 0.0
    """Time spent held back by the CPU budget."""
    oom_kills: int = 0
    """Processes killed for want of memory."""


class Usage(Counters):
    peak_memory_bytes: int = 0
    """The most memory held at once, page cache included."""
    unenforced: list[Budget] = Field(default=[])
    """The budgets that this cluster does not hold the agent to."""
    cgroup_version: int
    """Running out of memory kills one process under version 1, and usually the whole shell under 2."""
    sampled_at: Timestamp
    """When these figures were read. What a container used after its last sample is missing."""
    container: str
    """The container that was read."""
    earlier: Counters = Counters.model_construct()
    """The part of the totals that comes from the containers before it."""

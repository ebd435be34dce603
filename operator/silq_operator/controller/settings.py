"""What the chart tells the operator, as JSON in SILQ_SETTINGS."""

from silq_operator.api.base import Json, Model
from silq_operator.api.units import Cpu, Size


class Workload(Model):
    cpu: Cpu
    """Requested only: a limit would throttle the game's clock and the provider's stream."""
    memory: Size
    """Both requested and limited."""


class Quota(Model):
    """What all the sessions of one namespace may hold at once."""

    sessions: int
    cpu: Cpu
    memory: Size


class Settings(Model):
    namespace: str
    operator_labels: dict[str, str]
    priority_class: str
    storage_class: str | None = None
    evidence_size: Size
    game: Workload
    runner: Workload
    quota: Quota
    provider_egress: list[Json]
    """NetworkPolicy egress rules that let a runner reach its model."""

"""What a session's model calls cost at the plan's prices. An estimate, not an invoice."""

from pydantic import Field

from silq_operator.api.base import Model, Timestamp


class Spend(Model):
    total_usd: float | None = Field(default=None, alias="totalUSD")
    """Absent if the usage of any call is missing."""
    at_least_usd: float = Field(alias="atLeastUSD")
    """The price of the calls whose usage is known."""

    @property
    def lower_bound(self) -> "Spend":
        return Spend(at_least_usd=self.at_least_usd)

    def __str__(self) -> str:
        places = 4 if 0 < self.at_least_usd < 0.01 else 2  # `$0.00` would read as free
        return f"{'>=' if self.total_usd is None else ''}${self.at_least_usd:.{places}f}"


class LiveSpend(Spend):
    text: str
    """For `kubectl get`: `$41.20`, or `>=$41.20` if the total is unknown."""
    changed_at: Timestamp
    """When the operator saw these figures change."""

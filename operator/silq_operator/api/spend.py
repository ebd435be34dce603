"""What a session's model calls cost at the plan's prices. An estimate, not an invoice."""

from pydantic import Field

from silq_operator.api.base import Model


class Spend(Model):
    total_usd: float | None = Field(default=None, alias="totalUSD")
    """Absent if the usage of any call is missing."""
    at_least_usd: float = Field(alias="atLeastUSD")
    """The price of the calls whose usage is known."""

    def __str__(self) -> str:
        return f"{'>=' if self.total_usd is None else ''}${self.at_least_usd:.2f}"

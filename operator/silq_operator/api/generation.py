"""How an arm's model is called."""

from pydantic import Field

from silq_operator.api.base import Model
from silq_operator.api.units import Duration


class Generation(Model):
    temperature: float | None = Field(default=None, ge=0, le=2)
    """Passed to the provider."""
    top_p: float | None = Field(default=None, gt=0, le=1)
    """Passed to the provider."""
    max_tokens: int | None = Field(default=None, ge=1)
    """The most tokens in one reply."""
    reasoning_tokens: int | None = Field(default=None, ge=1)
    """A thinking budget, for models that take one in place of an effort."""
    context_tokens: int | None = Field(default=None, ge=1000)
    """The size at which the older half of the conversation is cut. By default at most 180,000."""
    request_time: Duration = "30m"
    """How long one request may take before it is given up and retried."""

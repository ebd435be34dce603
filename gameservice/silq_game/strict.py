"""The base of every model that crosses a JSON boundary."""

from pydantic import BaseModel, ConfigDict


class Strict(BaseModel):
    """No unknown fields, no coercion between scalar types, no change after validation."""

    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, allow_inf_nan=False)

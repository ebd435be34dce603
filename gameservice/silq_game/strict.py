"""The base of every model that crosses a JSON boundary."""

from pydantic import BaseModel, ConfigDict, ValidationError


class Strict(BaseModel):
    """No unknown fields, no coercion between scalar types, no change after validation."""

    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, allow_inf_nan=False, defer_build=True)


def first_problem(error: ValidationError) -> str:
    """One short line, with the field's path and none of the input."""
    problem = error.errors(include_url=False, include_input=False)[0]
    path = ".".join(map(str, problem["loc"]))
    return (f"{path}: {problem['msg']}" if path else problem["msg"])[:300]

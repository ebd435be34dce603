"""The part of an Experiment's spec that can affect a result."""

from typing import Self

from pydantic import Field, model_validator

from silq_game.rules.config import EngineKind
from silq_operator.api.base import Model, keyed_by
from silq_operator.api.generation import Generation
from silq_operator.api.terms import (
    AgentBudget,
    ArmName,
    Credentials,
    GameSchedule,
    Limits,
    Mode,
    ModelName,
    Pricing,
    ReasoningEffort,
    Review,
)

WAIVER_RULE = "review may be Waived only in Development mode"
GATE_RULE = "`after` must name another arm that has no `after` of its own"


class Gate(Model):
    arm: ArmName
    """The arm whose admitted results decide."""
    max_win_rate: float = Field(ge=0, le=1)
    """The gate opens if that arm's win rate is at most this."""


class Arm(Model):
    name: ArmName
    """Names the arm's Sessions and its row in the report."""
    model: ModelName
    """An Inspect model, such as `openai/gpt-5.5` or the baselines `silq/explorer` and `silq/random`."""
    reasoning_effort: ReasoningEffort | None = None
    """Passed to the provider. By default the provider chooses."""
    generation: Generation | None = None
    """Sampling settings, the context threshold and the time for one request."""
    schedule: GameSchedule | None = None
    """Replaces the experiment's schedule for this arm."""
    pricing: Pricing | None = None
    """The model's prices. Research and cost limits need them, unless the arm is a baseline."""
    after: Gate | None = None
    """A gate: the arm waits in AwaitingGate until another arm's results decide whether it plays."""


class Design(Model):
    """The part of a spec that can affect a result, and so can never change."""

    mode: Mode = "Development"
    """In Research, no session launches until `silqctl ready` has found the plan ready."""
    engine: EngineKind = "sil-q"
    """Sil-Q, or the drill: a small winnable game for checking a setup."""
    bundles: int = Field(default=1, ge=1, le=1000)
    """Private seed sets. Every arm plays each of them in one Session."""
    schedule: GameSchedule = GameSchedule()
    """The games of one session."""
    limits: Limits = Limits()
    """The budgets of one session."""
    agent: AgentBudget = AgentBudget()
    """The resources of the agent's pod."""
    credentials: Credentials | None = None
    """Where the model provider's keys are."""
    review: Review = "Required"
    """Whether a session that passes its audit still awaits a review. Waived only in Development."""
    arms: list[Arm] = Field(min_length=1, max_length=32, json_schema_extra=keyed_by("name"))
    """The conditions to compare."""

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        """Repeats the CEL rules of `ExperimentSpec`, since a local run has no API server to check them."""
        if self.review == "Waived" and self.mode != "Development":
            raise ValueError(WAIVER_RULE)
        if len({arm.name for arm in self.arms}) < len(self.arms):
            raise ValueError("each arm needs a name of its own")
        ungated = {arm.name for arm in self.arms if not arm.after}
        if any(arm.after and arm.after.arm not in ungated for arm in self.arms):
            raise ValueError(GATE_RULE)
        return self

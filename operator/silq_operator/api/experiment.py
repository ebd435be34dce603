"""An Experiment: which models play, how often and within what budgets."""

from typing import ClassVar, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from silq_game.config import EngineKind
from silq_operator.api.base import (
    ACKNOWLEDGED,
    REPLACE,
    Column,
    Conditions,
    Metadata,
    Model,
    Resource,
    Sha256,
    cel,
    keyed_by,
)
from silq_operator.api.generation import Generation
from silq_operator.api.readiness import Readiness
from silq_operator.api.session import Progress, SessionPhase
from silq_operator.api.spend import LiveSpend, Spend
from silq_operator.api.terms import (
    AgentBudget,
    ArmName,
    Credentials,
    Engine,
    Limits,
    Mode,
    ModelName,
    Pricing,
    ReasoningEffort,
    Review,
    Schedule,
)
from silq_operator.api.units import Cpu

# With an arm's name and a bundle's number, this leaves every pod and Service a legal name.
NAME_PATTERN = r"^[a-z]([-a-z0-9]{0,28}[a-z0-9])?$"
NAME_RULE = "must be at most 30 lower-case letters, digits and dashes, starting with a letter"

_WAIVER_RULE = "review may be Waived only in Development mode"
_GATE_RULE = "`after` must name another arm that has no `after` of its own"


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
    schedule: Schedule | None = None
    """Replaces the experiment's schedule for this arm."""
    pricing: Pricing | None = None
    """The model's prices. Research and cost limits need them, but for the baselines."""
    after: Gate | None = None
    """Holds the arm in AwaitingGate behind another arm's result."""


class Design(Model):
    """The part of a spec that can affect a result, and so can never change."""

    mode: Mode = "Development"
    """Research launches nothing without verified readiness."""
    engine: EngineKind = "sil-q"
    """Sil-Q, or the drill: a small winnable game for checking a setup."""
    bundles: int = Field(default=1, ge=1, le=1000)
    """Private seed sets. Every arm plays each of them in one Session."""
    schedule: Schedule = Schedule()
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
        """The same rules as the CEL of `ExperimentSpec`, for manifests that never meet an API server."""
        if self.review == "Waived" and self.mode != "Development":
            raise ValueError(_WAIVER_RULE)
        if len({arm.name for arm in self.arms}) < len(self.arms):
            raise ValueError("each arm needs a name of its own")
        ungated = {arm.name for arm in self.arms if not arm.after}
        if any(arm.after and arm.after.arm not in ungated for arm in self.arms):
            raise ValueError(_GATE_RULE)
        return self


def _frozen(field: str) -> tuple[str, str]:
    """A rule for the parent, because a field's own rule is skipped when the field is removed."""
    new, old = f"self.{field}", f"oldSelf.{field}"
    return f"has({new}) ? has({old}) && {new} == {old} : !has({old})", f"{field} is frozen"


class ExperimentSpec(Design):
    model_config = ConfigDict(
        json_schema_extra=cel(
            ("self.review != 'Waived' || self.mode == 'Development'", _WAIVER_RULE),
            (
                "self.arms.all(a, !has(a.after)"
                " || self.arms.exists(b, b.name == a.after.arm && !has(b.after)))",
                _GATE_RULE,
            ),
            *(_frozen(str(field.alias)) for field in Design.model_fields.values()),
        )
    )

    parallelism: int = Field(default=1, ge=1, le=1000)
    """The most sessions that run at once. May be changed."""
    suspend: bool = False
    """Launches no further session; running ones go on. May be changed."""
    readiness: Readiness | None = None
    """Written by `silqctl ready` and `silqctl gate`, and checked again before each launch."""
    pause_at_usd: float | None = Field(default=None, gt=0, alias="pauseAtUSD")
    """Launches nothing once all sessions have spent this. May be changed."""


class Image(Model):
    reference: str
    """What pods ask for."""
    digest: str
    """What they must get."""


class Images(Model):
    silq: Image
    """The image of the game, runner and audit pods."""
    agent: Image
    """The image of the agent pod."""


class Hosting(Model):
    runtime_class_name: str | None = None
    """The sandbox of the agent's pod."""
    game_cpu: Cpu
    """The cores that the game's pod requests."""
    runner_cpu: Cpu
    """The cores that the runner's pod requests."""
    base_urls_sha256: Sha256
    """A hash of `status.baseUrls`, since plans are published and an address may be private."""


class Environment(Model):
    engine: Engine | None = None
    """The game that is played."""
    images: Images | None = None
    """The container images. A local run has none."""
    hosting: Hosting | None = None
    """The chart's values that can affect a result. A plan without them follows the chart."""
    guide_sha256: Sha256
    """A hash of the player's guide."""
    prompt_sha256: Sha256
    """A hash of the model's prompt."""
    protocol: str
    """The version of what a player sees and may do."""


class Plan(Model):
    version: Literal[1] = 1
    """The format of this plan."""
    design: Design
    """The frozen part of the spec, with defaults filled in and arms in order of name."""
    environment: Environment
    """All else that can affect a result."""


class Notice(Model):
    id: str
    """What to add to the annotation `silq.dev/acknowledged`."""
    reason: Literal["SessionFailed", "EarlierEvidence"]
    """What happened, as one word for programs."""
    message: str
    """What happened, for people."""


class ArmHold(Model):
    arm: ArmName
    """The arm that may not launch."""
    reason: str
    """Why, as one word for programs."""
    message: str
    """Why, for people."""
    phase: SessionPhase
    """The phase of its sessions that have not launched."""


class Replacement(Model):
    name: str
    """The session that plays again, on the same terms and seeds."""
    replaces: str
    """The session that was voided."""


class DeletedSession(Model):
    name: str
    """A Session that was deleted after its launch."""
    was: str
    """Its last phase or, if it had finished, the state of its admission."""
    fault: str | None = None
    """The fault of the infrastructure that had voided it already. Only with one can it be replaced."""
    progress: Progress | None = None
    """How far it had got."""
    spend: Spend | None = None
    """What it had cost."""


class ExperimentStatus(Model):
    phase: Literal["Pending", "Held", "Running", "Completed"] = "Pending"
    """Pending until planned; Held while nothing runs and nothing may launch."""
    observed_generation: int = 0
    """The generation of the spec that this status reflects."""
    conditions: Conditions = Field(default=[])
    """Planned, Dispatching (False for a notice or a full quota), Complete and Admitted (every session is)."""
    plan: Plan | None = None
    """Everything that can affect a result. Written once."""
    plan_sha256: Sha256 | None = None
    """The plan's hash. Results with different hashes must not be pooled."""
    base_urls: dict[str, str] = Field(default={})
    """The chart's addresses of providers when the plan was frozen, which its runners go on getting."""
    seed_commitments: list[Sha256] = Field(default=[])
    """A commitment to each bundle's secret, which reveals no seed."""
    launches: dict[str, str] = Field(default={})
    """The UID of each Session cleared to launch, by name. Saved before any pod is made."""
    holds: list[ArmHold] = Field(default=[])
    """What keeps an arm from launching even when there is room."""
    replacements: list[Replacement] = Field(default=[])
    """In the order in which they were granted. Only ever added to."""
    deleted: list[DeletedSession] = Field(default=[])
    """What the operator last saw of each. Only ever added to."""
    unacknowledged: list[Notice] = Field(default=[])
    """What someone must acknowledge before another session launches."""
    sessions: str | None = None
    """Sessions finished or skipped, out of all."""
    admitted: int = 0
    """Sessions admitted."""
    wins: int = 0
    """Scored games won in admitted sessions."""
    spend: LiveSpend | None = None
    """What all sessions have cost so far, voided ones included. Absent if no arm has prices."""


class ExperimentMetadata(Metadata):
    name: str = Field(pattern=NAME_PATTERN)


class Experiment(Resource):
    """A comparison of models playing Sil-Q. It runs one Session for each arm and bundle."""

    model_config = ConfigDict(
        json_schema_extra=cel((f"self.metadata.name.matches(r'{NAME_PATTERN}')", f"the name {NAME_RULE}"))
    )
    columns: ClassVar = (
        Column(name="Mode", json_path=".spec.mode"),
        Column(name="Engine", json_path=".spec.engine"),
        Column(name="Phase", json_path=".status.phase"),
        Column(name="Sessions", json_path=".status.sessions"),
        Column(name="Admitted", json_path=".status.admitted", type="integer"),
        Column(name="Wins", json_path=".status.wins", type="integer"),
        Column(name="Spend", json_path=".status.spend.text"),
        Column(name="Review", json_path=".spec.review"),
        Column(name="Reason", json_path='.status.conditions[?(@.type=="Complete")].reason', priority=1),
        Column(name="Plan", json_path=".status.planSha256", priority=1),
    )

    kind: Literal["Experiment"]
    metadata: ExperimentMetadata
    spec: ExperimentSpec
    """What to run. Frozen but for `parallelism`, `suspend`, `readiness` and `pauseAtUSD`."""
    status: ExperimentStatus = ExperimentStatus()
    """Written by the operator alone."""

    @property
    def acknowledged(self) -> set[str]:
        return self.listed(ACKNOWLEDGED)

    @property
    def to_replace(self) -> set[str]:
        """Deleted Sessions, which cannot carry the request themselves."""
        return self.listed(REPLACE)

    def listed(self, annotation: str) -> set[str]:
        return {each.strip() for each in self.metadata.annotations.get(annotation, "").split(",")} - {""}

"""A frozen plan: the design, and the environment that it is played in."""

from typing import Literal

from silq_operator.api.base import (
    Model,
    Sha256,
)
from silq_operator.api.design import Design
from silq_operator.api.terms import (
    Engine,
)
from silq_operator.api.units import Cpu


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

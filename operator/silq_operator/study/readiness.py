"""What a Research plan needs before it launches, and what a readiness record lacks of that."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from silq_game.durations import format_duration
from silq_operator.api.experiment import Arm, Design, Plan
from silq_operator.api.readiness import ProofKind, Readiness
from silq_operator.api.units import mebibytes
from silq_operator.study.digest import sha256
from silq_operator.study.pricing import lacks_prices


@dataclass(frozen=True)
class Gap:
    kind: ProofKind | Literal["Plan", "Prices", "ScoredTime"]
    message: str


def scored_seconds(design: Design, arm: Arm) -> int:
    """What is left of the session for its scored games if practice takes all that it may."""
    practice = (arm.schedule or design.schedule).practice
    return max(0, design.limits.session_seconds - practice * design.limits.game_seconds)


def gaps(plan: Plan, record: Readiness) -> Iterator[Gap]:
    design, environment = plan.design, sha256(plan.environment)
    if record.plan_sha256 != sha256(plan):
        yield Gap("Plan", "the readiness record is for another plan")
    proofs = [proof for proof in record.proofs if proof.environment_sha256 == environment]
    shown = {(proof.kind, proof.model) for proof in proofs}
    for model in dict.fromkeys(arm.model for arm in design.arms):
        if ("Development", model) not in shown:
            yield Gap("Development", f"no admitted session of {model} in this environment")
        peaks = [
            proof.peak_memory_bytes
            for proof in proofs
            if (proof.kind, proof.model) == ("Resources", model) and proof.peak_memory_bytes is not None
        ]
        if not peaks:
            yield Gap("Resources", f"no measure of the memory that {model}'s commands use")
        elif (peak := max(peaks) / 2**20) >= mebibytes(design.agent.memory):
            yield Gap(
                "Resources", f"{model}'s commands used {peak:.0f}Mi; the budget is {design.agent.memory}"
            )
    if ("DirectPlay", None) not in shown:
        yield Gap("DirectPlay", "no verified journal of direct play on this engine and protocol")
    if ("Production", None) not in shown:
        yield Gap("Production", "no check that this installation confines an agent")
    for arm in design.arms:
        if lacks_prices(design, arm):
            yield Gap("Prices", f"arm {arm.name} has no pricing")
        if not scored_seconds(design, arm) and not record.accept_no_scored_time:
            session = format_duration(design.limits.session_seconds)
            yield Gap("ScoredTime", f"arm {arm.name}'s practice may take all of its {session}")

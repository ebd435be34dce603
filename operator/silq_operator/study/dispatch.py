"""Which sessions launch now, and why the others do not."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from silq_operator.api.experiment import ExperimentSpec
from silq_operator.api.session import SessionPhase
from silq_operator.study.assignment import Assignment


@dataclass(frozen=True)
class Hold:
    """Why a session has not launched."""

    reason: str
    message: str
    phase: SessionPhase = "Queued"


AWAITING_SLOT = Hold("AwaitingSlot", "waiting for a running session to finish")


def hold(spec: ExperimentSpec, arm_name: str) -> Hold | None:
    """What keeps an arm's sessions from launching even when there is room."""
    arm = next(arm for arm in spec.arms if arm.name == arm_name)
    if arm.after:
        return Hold(
            "AwaitingGate",
            f"gated on arm {arm.after.arm}, and this release cannot open a gate",
            "AwaitingGate",
        )
    if spec.mode == "Research":
        return Hold(
            "ReadinessUnverified" if spec.readiness else "ReadinessMissing",
            "Research needs a verified readiness record, and this release cannot verify one;"
            " use mode Development",
        )
    if spec.limits.cost_usd is not None or arm.pricing:
        return Hold("SpendNotMetered", "this release cannot meter spend; remove limits.costUSD and pricing")
    if spec.suspend:
        return Hold("Suspended", "spec.suspend is true")
    return None


def dispatch(
    spec: ExperimentSpec,
    assignments: Sequence[Assignment],
    launched: Collection[str],
    finished: Collection[str],
) -> list[Assignment]:
    """The sessions to launch now. Save their names in `launched` before starting any of them."""
    running = sum(name not in finished for name in launched)
    free = {arm.name for arm in spec.arms if hold(spec, arm.name) is None}
    waiting = [each for each in assignments if each.name not in launched and each.arm in free]
    return waiting[: max(0, spec.parallelism - running)]

"""Which sessions launch now, and why the others do not."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from silq_operator.api.experiment import ExperimentSpec
from silq_operator.api.session import SessionPhase
from silq_operator.study.assignment import Assignment
from silq_operator.study.pricing import lacks_prices


@dataclass(frozen=True)
class Hold:
    """Why a session has not launched."""

    reason: str
    message: str
    phase: SessionPhase = "Queued"


AWAITING_SLOT = Hold("AwaitingSlot", "waiting for a running session to finish")
PRICES_MISSING = Hold("PricesMissing", "Research and cost limits need `pricing` on the arm")
SUSPENDED = Hold("Suspended", "spec.suspend is true")


def hold(spec: ExperimentSpec, arm_name: str) -> Hold | None:
    """What keeps an arm's sessions from launching even when there is room."""
    arm = next(arm for arm in spec.arms if arm.name == arm_name)
    if arm.after:
        return Hold(
            "AwaitingGate",
            f"gated on arm {arm.after.arm}, and only a local run can open a gate",
            "AwaitingGate",
        )
    if spec.mode == "Research":
        return Hold(
            "ReadinessUnverified" if spec.readiness else "ReadinessMissing",
            "Research needs a verified readiness record, and only a local run can verify one;"
            " use mode Development",
        )
    if spec.pause_at_usd is not None:
        return Hold("SpendNotMetered", "only a local run can apply pauseAtUSD; remove it")
    if lacks_prices(spec, arm):
        return PRICES_MISSING
    return SUSPENDED if spec.suspend else None


def dispatch(
    spec: ExperimentSpec,
    assignments: Sequence[Assignment],
    launched: Collection[str],
    finished: Collection[str],
    hold: Callable[[ExperimentSpec, str], Hold | None] = hold,
) -> list[Assignment]:
    """The sessions to launch now. Save their names in `launched` before starting any of them."""
    running = sum(name not in finished for name in launched)
    free = {arm.name for arm in spec.arms if hold(spec, arm.name) is None}
    # A session that was stopped in the queue has finished without a launch.
    waiting = [
        each
        for each in assignments
        if each.name not in launched and each.name not in finished and each.arm in free
    ]
    return waiting[: max(0, spec.parallelism - running)]

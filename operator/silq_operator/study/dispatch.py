"""Which sessions launch now, and why the others do not."""

from collections.abc import Callable, Collection, Sequence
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
PRICES_MISSING = Hold("PricesMissing", "Research and cost limits need `pricing` on the arm")
SUSPENDED = Hold("Suspended", "spec.suspend is true")


def dispatch(
    spec: ExperimentSpec,
    assignments: Sequence[Assignment],
    launched: Collection[str],
    finished: Collection[str],
    hold: Callable[[ExperimentSpec, str], Hold | None],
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

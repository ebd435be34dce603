"""Whether an arm may launch, given all that has happened. Asked again before every launch."""

from collections.abc import Sequence
from dataclasses import dataclass

from silq_operator.api.design import Arm
from silq_operator.api.experiment import ExperimentSpec
from silq_operator.api.plan import Environment, Plan
from silq_operator.study import gate
from silq_operator.study.digest import sha256
from silq_operator.study.dispatch import PRICES_MISSING, SUSPENDED, Hold
from silq_operator.study.pricing import lacks_prices, prices
from silq_operator.study.readiness import gaps


@dataclass(frozen=True)
class LaunchPolicy:
    plan: Plan
    environment: Environment
    """What a session launched now would get."""
    results: Sequence[gate.Result]
    spent_usd: float = 0.0
    """A lower bound from elsewhere, for when a session's own figure has been lost."""

    def hold(self, spec: ExperimentSpec, arm_name: str) -> Hold | None:
        arm = next(arm for arm in self.plan.design.arms if arm.name == arm_name)
        if arm.after and (gated := self._gate(spec, arm)):
            return gated
        if lacks_prices(spec, arm) or (spec.pause_at_usd is not None and not prices(arm)):
            return PRICES_MISSING
        if self.environment != self.plan.environment:
            return Hold(
                "EnvironmentChanged", "the engine, images, guide, prompt or protocol are not the plan's"
            )
        if spec.mode == "Research":
            if not spec.readiness:
                return Hold("ReadinessMissing", "Research needs a readiness record; see `silqctl ready`")
            if gap := next(gaps(self.plan, spec.readiness), None):
                return Hold("NotReady", f"{gap.message}; see `silqctl ready`")
        spent = max(self.spent_usd, sum(result.spent_usd for result in self.results))
        if spec.pause_at_usd is not None and spent >= spec.pause_at_usd:
            # Every waiting Session repeats this, so it has no figure that grows.
            return Hold("SpendPaused", "spend has reached pauseAtUSD; raise it to launch more")
        return SUSPENDED if spec.suspend else None

    def _gate(self, spec: ExperimentSpec, arm: Arm) -> Hold | None:
        try:
            derived = gate.derive(arm, self.results)
        except gate.UndecidedError as error:
            return Hold("AwaitingGate", str(error), "AwaitingGate")
        record = spec.readiness
        gates = record.gates if record and record.plan_sha256 == sha256(self.plan) else []
        decided = next((each.sha256 for each in gates if each.arm == arm.name), None)
        if decided is None:
            return Hold("AwaitingGate", "the gate can be decided; run `silqctl gate`", "AwaitingGate")
        if decided != derived.sha256:
            message = "the gate was decided on other results than these; run `silqctl gate` again"
            return Hold("GateStale", message, "AwaitingGate")
        return None if derived.open else Hold("GateClosed", str(derived), "Skipped")

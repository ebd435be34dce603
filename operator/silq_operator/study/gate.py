"""A gate: whether an arm plays, decided by every session of an earlier arm."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from silq_game.errors import SilqError
from silq_operator.api.base import Model, Sha256
from silq_operator.api.design import Arm
from silq_operator.api.plan import Plan
from silq_operator.api.readiness import DecidedGate, Readiness
from silq_operator.api.session import Admission
from silq_operator.study.assignment import Assignment
from silq_operator.study.digest import sha256


@dataclass(frozen=True)
class Result:
    """Where one registered session has got to."""

    assignment: Assignment
    admission: Admission
    wins: int = 0
    evidence_sha256: str | None = None
    spent_usd: float = 0.0
    """A lower bound."""


class Counted(Model):
    session: str
    evidence_sha256: Sha256
    wins: int
    games: int


class GateRecord(Model):
    """It says what these games came to, and nothing of games that were not played."""

    version: Literal[1] = 1
    plan_sha256: Sha256
    arm: str
    after: str
    max_win_rate: float
    sessions: list[Counted]
    wins: int
    games: int
    open: bool

    @property
    def sha256(self) -> str:
        return sha256(self)

    def __str__(self) -> str:
        return (
            f"arm {self.after} won {self.wins} of {self.games} scored games, "
            f"{'within' if self.open else 'above'} the maxWinRate of {self.max_win_rate:g}"
        )


class UndecidedError(SilqError):
    """A session of the earlier arm is not admitted."""


def derive(arm: Arm, results: Sequence[Result]) -> GateRecord:
    """`results` has every registered session, each replacement later than the session that it replaces."""
    assert arm.after
    standing = {each.assignment.bundle: each for each in results if each.assignment.arm == arm.after.arm}
    counted = []
    for each in standing.values():
        name = each.assignment.name
        if each.admission.state != "Admitted" or not each.evidence_sha256:
            raise UndecidedError(
                f"the gate of arm {arm.name} needs every session of arm {arm.after.arm} admitted, "
                f"and {name} is {each.admission.state}"
            )
        scored = each.assignment.schedule.scored
        counted.append(
            Counted(session=name, evidence_sha256=each.evidence_sha256, wins=each.wins, games=scored)
        )
    wins, games = sum(each.wins for each in counted), sum(each.games for each in counted)
    return GateRecord(
        plan_sha256=results[0].assignment.plan_sha256,
        arm=arm.name,
        after=arm.after.arm,
        max_win_rate=arm.after.max_win_rate,
        sessions=counted,
        wins=wins,
        games=games,
        open=wins <= Decimal(str(arm.after.max_win_rate)) * games,
    )


@dataclass(frozen=True)
class Decision:
    readiness: Readiness
    """With the hash of each gate that could be decided."""
    gates: list[GateRecord]
    lines: list[str]
    """What came of each gate."""

    @property
    def complete(self) -> bool:
        return len(self.gates) == len(self.lines)


def decide(plan: Plan, results: Sequence[Result], record: Readiness) -> Decision:
    if not (arms := [arm for arm in plan.design.arms if arm.after]):
        raise SilqError("no arm of this plan has `after`")
    gates, lines, hashes = [], [], {each.arm: each for each in record.gates}
    for arm in arms:
        try:
            gates.append(derived := derive(arm, results))
        except UndecidedError as error:
            lines.append(f"Undecided: {error}")
            continue
        hashes[arm.name] = DecidedGate(arm=arm.name, sha256=derived.sha256)
        outcome = "is open, and the arm may launch" if derived.open else "is closed, and the arm skipped"
        lines.append(f"The gate of arm {arm.name} {outcome}: {derived}. Its hash is {derived.sha256}")
    return Decision(record.model_copy(update={"gates": list(hashes.values())}), gates, lines)


def in_force(plan: Plan, results: Sequence[Result], record: Readiness | None) -> list[GateRecord]:
    """The gates that have been decided, and still hold."""
    decided, gates = {each.sha256 for each in record.gates} if record else set(), []
    for arm in filter(lambda arm: arm.after, plan.design.arms):
        with suppress(UndecidedError):
            gates.append(derive(arm, results))
    return [each for each in gates if each.sha256 in decided]

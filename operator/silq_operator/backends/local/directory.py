"""The output directory, which holds all that is known of a run: no process has to stay alive."""

import fcntl
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Literal, TypeVar

from pydantic import Field, ValidationError

from silq_game.durable import sync_directory, write_atomically
from silq_game.errors import SilqError
from silq_game.rules import seeds
from silq_operator.api.base import Json, Model
from silq_operator.api.experiment import Replacement
from silq_operator.api.plan import Plan
from silq_operator.api.readiness import Readiness
from silq_operator.api.review import SessionReview
from silq_operator.evidence.files import Evidence
from silq_operator.evidence.record import AuditReport, read_audit
from silq_operator.study.assignment import Assignment, assign
from silq_operator.study.gate import GateRecord
from silq_operator.study.plan import plan_sha256
from silq_operator.study.replacement import with_replacements

M = TypeVar("M", bound=Model)


class Registration(Model):
    """`plan.json`. It holds no secret."""

    version: Literal[1] = 1
    experiment: str
    plan_sha256: str
    plan: Plan
    seed_commitments: list[str]

    @property
    def assignments(self) -> list[Assignment]:
        return assign(self.experiment, self.plan, self.plan_sha256, self.seed_commitments)


class Seeds(Model):
    version: Literal[1] = 1
    bundles: list[str]


class Replacements(Model):
    """`replacements.json`, in the order in which they were ordered."""

    version: Literal[1] = 1
    sessions: list[Replacement] = Field(default=[])


class Launch(Model):
    """`launch.json`: saved before a session's first process, so every worker runs the same session."""

    version: Literal[1] = 1
    assignment: Assignment
    seed: str
    lease: str = Field(default_factory=secrets.token_hex)
    token: str = Field(default_factory=secrets.token_hex)
    protected_token: str = Field(default_factory=secrets.token_hex)
    shell_token: str = Field(default_factory=secrets.token_hex)


@dataclass(frozen=True)
class SessionDirectory(Evidence):
    @property
    def launch_file(self) -> Path:
        return self.root / "launch.json"

    @property
    def stop_request(self) -> Path:
        return self.root / "stop"

    @property
    def failure(self) -> Path:
        """Why the last worker gave up."""
        return self.root / "failure"

    @property
    def runtime(self) -> Path:
        """A link to the live worker's sockets, which need a shorter path than this directory may have."""
        return self.root / "runtime"

    @property
    def spectator_address(self) -> str:
        return f"unix:{self.runtime.resolve()}/spectator.sock"

    @property
    def protected_address(self) -> str:
        return f"unix:{self.runtime.resolve()}/protected.sock"

    @property
    def peak_memory(self) -> Path:
        """The most that the agent's processes were seen to hold, in bytes."""
        return self.root / "peak-memory"

    def reviews(self) -> list[SessionReview]:
        return [load_record(SessionReview, path) for path in sorted(self.root.glob("reviews/*.json"))]

    def add_review(self, review: SessionReview) -> None:
        """The caller holds the run's lock."""
        (folder := self.root / "reviews").mkdir(exist_ok=True)
        last = max((int(path.stem) for path in folder.glob("[0-9]" * 4 + ".json")), default=0)
        save_record(folder / f"{last + 1:04}.json", review)

    def output(self, process: str) -> Path:
        return self.root / f"{process}.log"

    def launch(self) -> Launch:
        return load_record(Launch, self.launch_file)

    def claim(self) -> IO[bytes] | None:
        """The lock that a worker holds for as long as it lives, unless one does."""
        lock = (self.root / "worker.lock").open("wb")
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            lock.close()
            return None
        return lock

    def current_audit(self) -> AuditReport | None:
        """None unless there is an audit of the evidence as it is now."""
        audit = read_audit(self)
        return audit if audit and audit.verdict.evidence_sha256 == self.sha256() else None


class RunDirectory:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.report = self.root / "report.json"
        self.stop_request = self.root / "stop"
        self._plan = self.root / "plan.json"
        self._readiness = self.root / "readiness.json"
        self._replacements = self.root / "replacements.json"
        self.public_files = (self._plan, self._readiness, self._replacements)
        self._seeds = self.root / "seeds.json"
        self._sessions = self.root / "sessions"

    @property
    def is_export(self) -> bool:
        """Without the bundles' secrets nothing can launch."""
        return not self._seeds.exists()

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Held for each change, so that several commands may attend one run."""
        with (self.root / "run.lock").open("wb") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def registration(self) -> Registration:
        if not self._plan.exists():
            raise SilqError(f"{self.root} is not the output of `silqctl run`: it has no plan.json")
        frozen = load_record(Registration, self._plan)
        if plan_sha256(frozen.plan) != frozen.plan_sha256:
            raise SilqError(f"{self._plan} is damaged: the plan does not have the hash that it states")
        return frozen

    def save_registration(self, registration: Registration) -> None:
        save_record(self._plan, registration)

    def assignments(self) -> list[Assignment]:
        return with_replacements(self.registration().assignments, self.replacements())

    def replacements(self) -> list[Replacement]:
        return load_record(Replacements, self._replacements).sessions if self._replacements.exists() else []

    def save_replacements(self, replacements: list[Replacement]) -> None:
        save_record(self._replacements, Replacements(sessions=replacements))

    def readiness(self) -> Readiness | None:
        return load_record(Readiness, self._readiness) if self._readiness.exists() else None

    def save_readiness(self, record: Readiness) -> None:
        save_record(self._readiness, record)

    def save_gate(self, gate: GateRecord) -> None:
        """Under its hash, so that a gate decided again does not erase the one before."""
        (folder := self.root / "gates").mkdir(exist_ok=True)
        save_record(folder / f"{gate.arm}-{gate.sha256}.json", gate)

    def register(self, experiment: str, plan: Plan) -> Registration:
        """Freezes the plan with fresh seeds, or checks that it is the one frozen here before."""
        self.root.mkdir(parents=True, exist_ok=True)
        with self.locked():
            if not self._plan.exists():
                self._freeze(experiment, plan)
        frozen = self.registration()
        before, now = {"name": frozen.experiment, **frozen.plan.wire()}, {"name": experiment, **plan.wire()}
        if changed := ", ".join(_differences(before, now)):
            raise SilqError(
                f"{self.root} holds a run of another plan (changed: {changed}); use a new --output"
            )
        return frozen

    def session(self, name: str) -> SessionDirectory:
        return SessionDirectory(self._sessions / name)

    def launched(self) -> set[str]:
        return {path.parent.name for path in self._sessions.glob("*/launch.json")}

    def save_launch(self, assignment: Assignment) -> None:
        session = self.session(assignment.name)
        launch = Launch(
            assignment=assignment, seed=load_record(Seeds, self._seeds).bundles[assignment.bundle - 1]
        )
        self._sessions.mkdir(mode=0o700, exist_ok=True)
        session.root.mkdir(exist_ok=True)
        write_atomically(session.launch_file, launch.model_dump_json().encode(), 0o600)
        sync_directory(self._sessions)

    def _freeze(self, experiment: str, plan: Plan) -> None:
        if self._sessions.exists() or self.report.exists():
            raise SilqError(f"{self.root} holds results but no plan.json; use a new --output")
        bundles = [seeds.new_secret() for _ in range(plan.design.bundles)]
        secret = Seeds(bundles=[bundle.hex() for bundle in bundles])
        write_atomically(self._seeds, secret.model_dump_json().encode(), 0o600)
        registration = Registration(
            experiment=experiment,
            plan_sha256=plan_sha256(plan),
            plan=plan,
            seed_commitments=[seeds.commitment(bundle) for bundle in bundles],
        )
        self.save_registration(registration)


def save_record(path: Path, record: Model) -> None:
    write_atomically(path, record.model_dump_json(indent=2, exclude_none=True).encode())


def load_record(model: type[M], path: Path) -> M:
    try:
        return model.model_validate_json(path.read_bytes())
    except ValidationError as error:
        raise SilqError(f"{path} is damaged: {error.errors()[0]['msg']}") from None


def _differences(before: Json, now: Json, prefix: str = "") -> Iterator[str]:
    for key in before | now:
        if isinstance(before.get(key), dict) and isinstance(now.get(key), dict):
            yield from _differences(before[key], now[key], f"{prefix}{key}.")
        elif before.get(key) != now.get(key):
            yield prefix + key

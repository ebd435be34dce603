"""What a run's directory says of every registered session. It needs no engine and no secret."""

import json
from collections.abc import Mapping, Sequence

from silq_game.durable import write_atomically
from silq_game.errors import SilqError
from silq_operator.api.experiment import ExperimentSpec
from silq_operator.api.plan import Environment
from silq_operator.api.session import Admission, Reason, SessionPhase
from silq_operator.backends.local import outcome
from silq_operator.backends.local.directory import RunDirectory
from silq_operator.evidence.meter import LogbookMeter
from silq_operator.evidence.record import AuditReport
from silq_operator.site.report import Report, SessionReport
from silq_operator.study import gate
from silq_operator.study.admission import admit
from silq_operator.study.assignment import Assignment
from silq_operator.study.dispatch import Hold
from silq_operator.study.launch_policy import LaunchPolicy

UNLAUNCHED = Hold("NotLaunched", "it has yet to launch")


class Survey:
    """The directory at one moment, with its reviews, replacements, readiness and gates applied."""

    def __init__(
        self,
        directory: RunDirectory,
        spec: ExperimentSpec | None = None,
        known: Mapping[str, AuditReport | SessionReport] = {},
        environment: Environment | None = None,
    ) -> None:
        """`known` spares hashing evidence again, and has what only a supervisor sees."""
        self.directory, self.registration = directory, directory.registration()
        plan = self.registration.plan
        spec = spec or ExperimentSpec(**dict(plan.design))
        self.spec = spec.model_copy(update={"readiness": directory.readiness() or spec.readiness})
        self.assignments = directory.assignments()
        self.audits: dict[str, AuditReport] = {}
        self.outcomes: dict[str, outcome.Outcome] = {}
        self._launched = {
            each.name: self._look_at(each, known.get(each.name))
            for each in self.assignments
            if directory.session(each.name).root.exists()
        }
        self.results = [_result(each, self._launched.get(each.name)) for each in self.assignments]
        self.standing = LaunchPolicy(plan, environment or plan.environment, self.results)

    def result(self, name: str) -> gate.Result:
        for each in self.results:
            if each.assignment.name == name:
                return each
        raise SilqError(
            f"there is no session {name}; there are {_some([each.name for each in self.assignments])}"
        )

    def audit(self, name: str) -> AuditReport:
        session = self.directory.session(self.result(name).assignment.name)
        if name in self.audits:
            return self.audits[name]
        if not session.audit_report.exists():
            raise SilqError(f"{name} has not been audited")
        changed = _some(session.changed_since_audit()) or "audit/audit.json"
        raise SilqError(f"{name} has changed since its audit: {changed}")

    def report(self, halt: Hold | None = None) -> Report:
        frozen = self.registration
        holds = {arm.name: self.standing.hold(self.spec, arm.name) for arm in self.spec.arms}
        replaces = {each.name: each.replaces for each in self.directory.replacements()}
        sessions = []
        for each in self.assignments:
            held = holds[each.arm] or halt or UNLAUNCHED
            session = self._launched.get(each.name) or pending(each, held.phase, held.reason, held.message)
            sessions.append(session.model_copy(update={"replaces": replaces.get(each.name)}))
        return Report(
            experiment=frozen.experiment,
            plan_sha256=frozen.plan_sha256,
            plan=frozen.plan,
            sessions=sessions,
            gates=gate.in_force(frozen.plan, self.results, self.spec.readiness),
        )

    def write_report(self, halt: Hold | None = None) -> Report:
        """The caller holds the run's lock."""
        report = self.report(halt)
        write_atomically(self.directory.report, json.dumps(report.wire(), indent=2).encode() + b"\n")
        return report

    def _look_at(self, assignment: Assignment, known: AuditReport | SessionReport | None) -> SessionReport:
        session = self.directory.session(assignment.name)
        if isinstance(known, SessionReport):
            return known
        if audit := known or session.current_audit():
            self.audits[assignment.name] = audit
        if told := outcome.load(session):
            self.outcomes[assignment.name] = told
            return told.session
        if audit:
            return SessionReport.audited(assignment, audit, session.reviews())
        if session.failure.exists():
            spend = LogbookMeter(session.logbook, assignment.pricing).read().spend
            return pending(assignment, "Failed", "WorkerFailed", session.failure.read_text()).costing(spend)
        return SessionReport.of(
            assignment, "Auditing" if session.audit.exists() else "Running", admit(None, assignment)
        )


def survey(directory: RunDirectory) -> Report:
    return Survey(directory).report()


def pending(assignment: Assignment, phase: SessionPhase, code: str, message: str) -> SessionReport:
    return SessionReport.of(assignment, phase, Admission(reasons=[Reason(code=code, message=message)]))


def _result(assignment: Assignment, report: SessionReport | None) -> gate.Result:
    if report is None:
        return gate.Result(assignment, Admission())
    spent = report.cost_at_least_usd or 0.0
    return gate.Result(assignment, report.admission, report.progress.wins, report.evidence_sha256, spent)


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:6]) + (", ..." if names[6:] else "")

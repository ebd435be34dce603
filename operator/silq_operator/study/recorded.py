"""What a cluster's resources say, in the terms of the rules that local runs share."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from silq_game.errors import SilqError
from silq_operator.api.experiment import Experiment, Replacement
from silq_operator.api.plan import Environment, Images, Plan
from silq_operator.api.readiness import Proof, Readiness
from silq_operator.api.session import Admission, Session
from silq_operator.study import readiness, replacement
from silq_operator.study.admission import Verdict, admit
from silq_operator.study.assignment import Assignment, assign
from silq_operator.study.digest import sha256
from silq_operator.study.gate import Result


def plan_of(experiment: Experiment) -> tuple[Plan, str]:
    """The plan and its hash."""
    name, status = experiment.metadata.name, experiment.status
    if not (status.plan and status.plan_sha256):
        raise SilqError(f"the Experiment {name} has no plan yet; `silqctl status {name}` says why")
    return status.plan, status.plan_sha256


def assignments_of(experiment: Experiment) -> list[Assignment]:
    planned = assign(experiment.metadata.name, *plan_of(experiment), experiment.status.seed_commitments)
    return replacement.with_replacements(planned, experiment.status.replacements)


def verdict_of(session: Session) -> Verdict | None:
    if (audit := session.status.audit) is None:
        return None
    return Verdict(session=session.metadata.name, plan_sha256=session.spec.plan_sha256, **audit.wire())


def admission_of(session: Session) -> Admission:
    """With all its reviews, which its status may not show yet. Nothing undoes Unadmitted."""
    saved = session.status.admission
    if not session.reviews or saved.state == "Unadmitted" or not (verdict := verdict_of(session)):
        return saved
    return admit(verdict, Assignment.of(session), session.reviews)


def results_of(assignments: Sequence[Assignment], sessions: Mapping[str, Session]) -> list[Result]:
    return [_result(each, sessions.get(each.name)) for each in assignments]


def _result(assignment: Assignment, session: Session | None) -> Result:
    if session is None:
        return Result(assignment, Admission())
    progress, audit, spent = session.status.progress, session.status.audit, session.status.spent
    return Result(
        assignment,
        admission_of(session),
        wins=progress.wins if progress else 0,
        evidence_sha256=audit.evidence_sha256 if audit else None,
        spent_usd=spent.at_least_usd if spent else 0.0,
    )


def replacement_of(session: Session, registered: Sequence[Assignment]) -> Replacement:
    """Raises the reason if there can be none."""
    voided = _result(Assignment.of(session), session)
    return replacement.grant(voided, registered, verdict_of(session), session.reviews)


def proofs_of(session: Session, played_in: Environment, wanted: Environment) -> Iterator[Proof]:
    """All that a session shows about the environment that is wanted."""
    name, status = session.metadata.name, session.status
    if not (status.audit and status.progress) or admission_of(session).state != "Admitted":
        return
    evidence = status.audit.evidence_sha256
    if played_in == wanted and status.progress.best_depth:
        peak = status.usage.peak_memory_bytes if status.usage else None
        yield from readiness.development(name, session.spec.model, evidence, peak, wanted)
    isolated = any((each.type, each.status) == ("NetworkIsolated", "True") for each in status.conditions)
    if _confinement(played_in) == _confinement(wanted) and isolated and status.progress.wins:
        source = f"session {name} proved its isolation and won"
        yield Proof(
            kind="Production",
            environment_sha256=sha256(wanted),
            evidence_sha256=evidence,
            namespace=session.metadata.namespace,
            source=source,
        )


def _confinement(environment: Environment) -> tuple[Images | None, str | None]:
    return environment.images, environment.hosting.runtime_class_name if environment.hosting else None


def verified_proofs(record: Readiness, shown: Sequence[Proof]) -> Readiness:
    """Anyone may write a record, so only what a Session shows counts. Direct play leaves none."""
    proofs = [each for each in record.proofs if each.kind == "DirectPlay" or each in shown]
    return record.model_copy(update={"proofs": proofs})


def shown_by(
    experiments: Iterable[Experiment], sessions: Iterable[Session], wanted: Environment
) -> list[Proof]:
    plans = {each.metadata.uid: each.status.plan for each in experiments}
    return [
        proof
        for session in sessions
        for owner in session.metadata.owner_references
        if (plan := plans.get(owner["uid"]))
        for proof in proofs_of(session, plan.environment, wanted)
    ]

"""A report from a cluster's resources alone."""

from collections import defaultdict
from collections.abc import Sequence

from silq_operator.api.experiment import Experiment
from silq_operator.api.session import UNLAUNCHED, Admission, Reason, Session
from silq_operator.api.trial import Trial
from silq_operator.site.report import Report, SessionReport, TrialReport
from silq_operator.study import deletion, gate, recorded
from silq_operator.study.assignment import Assignment

_OUT_OF_DATE = Reason(code="TrialsOutOfDate", message="the session's Trials do not yet match its status")


def report_of(experiment: Experiment, sessions: Sequence[Session], trials: Sequence[Trial]) -> Report:
    (plan, plan_sha256), assignments = recorded.plan_of(experiment), recorded.assignments_of(experiment)
    owned = deletion.attempts(experiment, sessions)
    replaces = {each.name: each.replaces for each in experiment.status.replacements}
    games = defaultdict(list)
    for trial in sorted(trials, key=lambda trial: trial.spec.number):
        games[trial.spec.session].append(trial)
    return Report(
        experiment=experiment.metadata.name,
        plan_sha256=plan_sha256,
        plan=plan,
        sessions=[
            _session(each, owned.get(each.name), games[each.name]).model_copy(
                update={"replaces": replaces.get(each.name)}
            )
            for each in assignments
        ],
        gates=gate.in_force(plan, recorded.results_of(assignments, owned), experiment.spec.readiness),
    )


def _session(assignment: Assignment, session: Session | None, trials: list[Trial]) -> SessionReport:
    if session is None:
        return SessionReport.of(assignment, "Queued", Admission())
    status = session.status
    if status.phase in UNLAUNCHED and not status.launched:
        waits = [
            Reason(code=each.reason, message=each.message)
            for each in status.conditions
            if each.type == "Complete"
        ]
        return SessionReport.of(assignment, status.phase, Admission(reasons=waits))
    report = SessionReport.of(assignment, status.phase, recorded.admission_of(session))
    games = [
        TrialReport(number=trial.spec.number, phase=trial.spec.phase, **trial.status.wire())
        for trial in trials
        if session.owns(trial)
    ]
    report = report.model_copy(update={"trials": games, "progress": status.progress or report.progress})
    if verdict := recorded.verdict_of(session):
        report = report.judged(verdict, session.reviews)
    elif (spent := status.spent) and (status.launched or status.finished):
        report = report.costing(spent if status.finished else spent.lower_bound)
    if report.admission.state == "Admitted" and not _agrees(report, assignment.config.games):
        return report.model_copy(update={"admission": Admission(reasons=[_OUT_OF_DATE])})
    return report


def _agrees(report: SessionReport, scheduled: int) -> bool:
    """Trials are projections, which can lag or be deleted: statistics must not rest on stale ones."""
    games, progress = report.trials, report.progress
    ended = sum(game.outcome not in ("unstarted", "playing") for game in games)
    wins = sum(game.outcome == "won" and game.phase == "scored" for game in games)
    return (f"{ended}/{len(games)}", wins, len(games)) == (progress.games, progress.wins, scheduled)

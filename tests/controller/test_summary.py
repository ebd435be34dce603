from silq_operator.api.experiment import ExperimentStatus
from silq_operator.controller import conditions
from silq_operator.controller.summary import failures, summarise
from silq_operator.study.deletion import attempts
from tests.controller.examples import ASSIGNMENT, planned, session

DELETED = attempts(planned(launches={ASSIGNMENT.name: "uid"}), [])[ASSIGNMENT.name]


def statuses(sessions):
    return {name: each.status for name, each in sessions.items()}


def winner(state):
    admission = {"state": state, "reasons": [{"code": "Why", "message": "why"}]}
    return session(phase="Completed", progress={"games": "1/1", "wins": 1}, admission=admission)


def summary(**sessions):
    launched = ExperimentStatus(launches=dict.fromkeys(sessions, "uid"))
    status = summarise(launched, statuses(sessions), held=None, now=0)
    return status.phase, status.sessions, status.wins, conditions.find(status.conditions, "Admitted").status


def test_an_experiment_is_admitted_only_when_every_session_is():
    assert summary(a=winner("Admitted"), b=winner("Admitted")) == ("Completed", "2/2", 2, "True")
    assert summary(a=winner("Admitted"), b=session(phase="Running")) == ("Running", "1/2", 1, "Unknown")


def test_only_admitted_wins_are_counted():
    assert summary(a=winner("AwaitingReview")) == ("Completed", "1/1", 0, "Unknown")
    assert summary(a=winner("Unadmitted")) == ("Completed", "1/1", 0, "False")


def test_deleting_a_lost_session_does_not_tidy_the_result():
    assert summary(a=winner("Admitted"), b=DELETED) == ("Completed", "2/2", 1, "False")


def test_a_transition_time_moves_only_when_the_status_flips():
    first = conditions.updated([], 0, Ready=(False, "A", ""))
    reworded = conditions.updated(first, 60, Ready=(False, "B", ""))
    flipped = conditions.updated(reworded, 120, Ready=(True, "C", ""))
    assert [each[0].last_transition_time[14:] for each in (reworded, flipped)] == ["00:00Z", "02:00Z"]


def test_a_voided_or_deleted_launch_needs_acknowledging_and_an_honest_result_does_not():
    sessions = statuses(
        {"a": winner("Unadmitted"), "b": DELETED, "c": winner("AwaitingReview"), "d": session()}
    )
    assert [each.id for each in failures({name: f"uid-{name}" for name in sessions}, sessions)] == [
        "uid-a",
        "uid-b",
    ]


def test_skipped_and_replaced_sessions_do_not_keep_an_experiment_from_its_end():
    sessions = statuses({"a": winner("Unadmitted"), "a-r1": winner("Admitted"), "b": session()})
    before = ExperimentStatus(
        launches={"a": "1", "a-r1": "2"}, replacements=[{"name": "a-r1", "replaces": "a"}]
    )
    status = summarise(before, sessions, held=None, skipped={"b"}, now=0)
    assert (status.phase, status.sessions, status.wins) == ("Completed", "3/3", 1)
    assert conditions.find(status.conditions, "Admitted").status == "True"

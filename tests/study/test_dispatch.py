from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from silq_operator.api.experiment import Replacement
from silq_operator.study import provider_wait
from silq_operator.study.dispatch import dispatch
from silq_operator.study.model_wait import ModelWait
from tests.study.examples import A, B, assignments, played, queued, running, spec


def hold(spec, arm):
    return dispatch(queued(spec), "x").arm_holds[arm]


def due(study):
    return [each.name for each in dispatch(study, "x").due]


def launched_first(spec):
    return due(queued(spec))


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"mode": "Research"}, "ReadinessMissing"),
        ({"mode": "Research", "readiness": {"planSha256": "0" * 64}}, "NotReady"),
        ({"limits": {"costUSD": 50}, "arms": [A | {"model": "openai/gpt-5"}]}, "PricesMissing"),
        ({"suspend": True}, "Suspended"),
    ],
)
def test_a_term_that_cannot_be_met_holds_its_sessions_with_a_cause(fields, reason):
    assert hold(spec(**fields), "a").reason == reason
    assert launched_first(spec(**fields)) == []


def test_a_gated_arm_waits_and_takes_no_slot():
    gated = spec(bundles=2, parallelism=2, arms=[A | {"after": {"arm": "b", "maxWinRate": 0.5}}, B])
    assert hold(gated, "a").phase == "AwaitingGate"
    assert launched_first(gated) == ["x-b-1", "x-b-2"]


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.data())
def test_every_session_launches_once_and_in_order_however_parallelism_changes(data):
    made = assignments(spec(bundles=4))
    study, launched, active = queued(spec(bundles=4)), [], []
    while study.phase != "Completed":
        parallelism, before = data.draw(st.integers(1, 4)), len(active)
        study = replace(study, spec=spec(parallelism=parallelism))
        for name in due(study):
            study, launched, active = running(study, name), [*launched, name], [*active, name]
        assert len(active) <= max(parallelism, before)
        study = played(study, active.pop(data.draw(st.integers(0, len(active) - 1))))
    assert launched == [each.name for each in made]


def test_a_voided_session_holds_the_queue_until_it_is_acknowledged_or_replaced():
    def after(state, **fields):
        return played(queued(spec(), **fields), "x-a-1", state)

    assert (due(after("Unadmitted")), due(after("AwaitingReview"))) == ([], ["x-b-1"])
    assert "silqctl acknowledge x" in dispatch(after("Unadmitted"), "x").queue_hold.message
    assert due(after("Unadmitted", acknowledged={"uid-x-a-1"})) == ["x-b-1"]
    assert due(after("Unadmitted", replacements=[Replacement(name="r", replaces="x-a-1")])) == ["x-b-1"]
    assert dispatch(played(after("Unadmitted"), "x-b-1"), "x").notices == [], "there is nothing left to hold"


@pytest.mark.parametrize(
    ("reason", "launches"), [("KeyRefused", []), ("CreditExhausted", []), ("RateLimited", ["x-b-1"])]
)
def test_nothing_launches_while_a_session_needs_a_key_or_credit(reason, launches):
    wait = provider_wait.describe(ModelWait(reason=reason, message="no", since=0.0), clock_started=True)
    study = running(queued(spec(parallelism=2)), "x-a-1", wait=wait)
    assert due(study) == launches
    assert (
        launches or f"x-a-1 is waiting for its provider ({reason})" in dispatch(study, "x").queue_hold.message
    )
    assert due(running(study, "x-a-1", wait=None)) == ["x-b-1"]

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from silq_operator.study.dispatch import dispatch
from silq_operator.study.launch_policy import LaunchPolicy
from silq_operator.study.plan import freeze
from silq_operator.study.recorded import results_of
from tests.study.examples import ENVIRONMENT, A, B, assignments, spec


def hold(spec, arm):
    return LaunchPolicy(freeze(spec, ENVIRONMENT), ENVIRONMENT, results_of(assignments(spec), {})).hold(
        spec, arm
    )


def launched_first(spec):
    return [each.name for each in dispatch(spec, assignments(spec), (), (), hold)]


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
    launched, finished = [], set()
    while len(finished) < len(made):
        parallelism = data.draw(st.integers(1, 4))
        before = len(launched) - len(finished)
        due = dispatch(spec(parallelism=parallelism), made, launched, finished, lambda *_: None)
        launched += [each.name for each in due]
        assert len(launched) - len(finished) <= max(parallelism, before)
        finished.add(data.draw(st.sampled_from([name for name in launched if name not in finished])))
    assert launched == [each.name for each in made]

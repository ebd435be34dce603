"""The choice of what to try next, against providers that are only rules."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from silq_operator.evidence.logbook import WITHHELD
from silq_operator.models import failures
from silq_operator.models.failures import Failure
from silq_operator.models.recovery import LONGEST_PAUSE_SECONDS, Recovery, Step

KINDS = ["unavailable", "rate_limited", "key", "credit", "too_long", "filtered", "unusable", "rejected"]


def recover(provider, retries=None, until=7200):
    """`provider(remedy, now)` is the kind of failure, or None. Returns what ended the call, and when."""
    recovery, step, now = Recovery(retries, 600), Step("same"), 0.0
    while now < until:
        now += 0.1
        if kind := provider(step.remedy, now):
            if not isinstance(step := recovery.after_failure(Failure(kind, ""), now), Step):
                return step, now
            now += step.pause
        elif step.remedy == "control":
            step = recovery.after_control_answered()
        else:
            return step.remedy, now
    return "waiting", now


@settings(derandomize=True)
@given(
    st.lists(st.sampled_from(["unavailable", "rate_limited", "key", "credit", "rejected"]), min_size=1),
    st.integers(1, 5000),
)
def test_an_outage_of_any_length_and_mix_costs_the_model_no_turn(kinds, seconds):
    choose = random.Random(seconds).choice
    ending, now = recover(lambda remedy, now: choose(kinds) if now < seconds else None)
    assert ending == "same"
    assert now < seconds + LONGEST_PAUSE_SECONDS + 1


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("outage", [0, 100, 1000])
def test_a_refused_newest_turn_is_dropped_and_no_more_whatever_the_error_and_after_any_outage(kind, outage):
    def provider(remedy, now):
        return "unavailable" if now < outage else kind if remedy in ("same", "drop_older") else None

    ending, now = recover(provider)
    assert (ending, now < outage + 900) == ("drop_newest_1", True)


@pytest.mark.parametrize("kind", [each for each in KINDS if each not in WITHHELD])
def test_a_conversation_that_is_too_long_loses_its_older_turns_whatever_the_error(kind):
    assert recover(lambda remedy, now: kind if remedy == "same" else None)[0] == "drop_older"


@pytest.mark.parametrize("kind", ["filtered", "rejected"])
@pytest.mark.parametrize("outage", [0, 1000])
def test_a_conversation_that_is_refused_in_every_form_is_given_up_after_ten_minutes_of_that(kind, outage):
    def provider(remedy, now):
        return "unavailable" if now < outage else None if remedy == "control" else kind

    ending, now = recover(provider)
    assert (ending, 595 < now - outage < 840) == ("refused", True)


@pytest.mark.parametrize("kind", ["unavailable", "rejected"])
def test_a_provider_that_fails_at_random_almost_never_costs_the_model_a_turn(kind):
    chance = random.Random(0).random
    shares = [0.1, 0.3, 0.9] if kind == "rejected" else [0.5, 0.9, 0.95]
    endings = [recover(lambda *_, share=share: chance() < share and kind)[0] for share in shares * 1000]
    assert endings.count("same") >= 0.997 * len(endings)


def test_the_plans_bound_on_retries_is_not_spent_by_what_the_agent_wrote():
    poisoned = recover(
        lambda remedy, now: "rejected" if remedy in ("same", "drop_older") else None, retries=0
    )
    assert (poisoned[0], recover(lambda remedy, now: "rejected", retries=0)[0]) == (
        "drop_newest_1",
        "retries_spent",
    )


@settings(derandomize=True)
@given(
    st.integers(200, 599),
    st.binary()
    | st.from_regex(r'\{"(error|choices|message)": ?(\[(1|\{\})?\]|\{\}|7|"x")\}', fullmatch=True).map(
        str.encode
    ),
)
def test_any_response_is_sorted_and_none_with_an_error_status_is_a_reply(status, body):
    failure = failures.of_response(status, body)
    assert failure.kind in KINDS if failure else status < 300

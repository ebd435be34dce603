"""What a session costs, through Inspect's real providers. Each price is worked by hand."""

import os

import pytest

from silq_operator.evidence import logbook
from silq_operator.models.context_budget import context_budget
from silq_operator.study.admission import admit
from tests.models.examples import ANTHROPIC, PRICED, PRICES, RESPONSES, every_protocol
from tests.runner.rig import assignment_for, codes
from tests.runner.test_agent import RETIRE

LONG = {"aboveTokens": 50_000, "inputMultiplier": 2, "outputMultiplier": 1.5}
TURNS = int(os.environ.get("SILQ_TEST_TURNS", 30))
both = pytest.mark.parametrize("model", [RESPONSES, ANTHROPIC])


def test_openai_is_priced_across_the_session_and_its_resumes(session, provider):
    rig = session(arm={"pricing": PRICES | {"longContext": LONG | {"scope": "Session"}}}).start()
    provider.next().fail(429, "rate_limit_exceeded")
    provider.next().run("silq start", tokens=10_000, cached=4_000, produced=1_000)
    provider.next().run("silq finish", tokens=60_000, cached=10_000, produced=2_000)
    report = rig.audit()
    # 56,000 x $10 + 14,000 x $1 + 3,000 x $45, each a million
    assert (codes(report), report.verdict.spend.total_usd) == ([], 0.709)


def test_anthropic_is_priced_request_by_request(session, provider):
    rig = session(
        model=ANTHROPIC, arm={"pricing": PRICES | {"longContext": LONG | {"scope": "Request"}}}
    ).start()
    provider.next().fail(429, "rate_limit_error")
    provider.next().run("silq start", tokens=10_000, cached=0, written=8_000, produced=1_000)
    provider.next().run("silq finish", tokens=53_000, cached=8_000, produced=2_000)
    report = rig.audit()
    # (2,000 x $5 + 8,000 x $6.25 + 1,000 x $30) + (45,000 x $10 + 8,000 x $1 + 2,000 x $45)
    assert (codes(report), report.verdict.spend.total_usd) == ([], 0.638)


@every_protocol
def test_a_session_survives_a_5xx_and_a_hung_reply_and_its_cost_is_then_a_lower_bound(
    session, provider, model
):
    rig = session(model=model, arm={"pricing": PRICES, "generation": {"requestTime": "4m"}}).start()
    provider.next().fail(503)
    provider.next().hang()
    rig.clock.skip(240)
    provider.next().run(RETIRE, tokens=1_000, cached=0, produced=100)
    report = rig.audit()
    assert (codes(report), report.verdict.spend.wire()) == ([], {"atLeastUSD": 0.008})
    assert report.verdict.downtime_seconds >= 240
    assert " 503" in rig.runner.errors.read_text()


@both
def test_a_cap_spans_resumes_and_ends_the_session_unadmitted(session, provider, model):
    rig = session(model=model, arm={"pricing": PRICES}, limits={"costUSD": 0.1}).start()
    provider.next().run("silq start", tokens=6_000, cached=0, produced=1_000)
    provider.next()
    rig.kill(rig.runner)
    rig.start_runner()
    provider.next().run("true", tokens=2_000, cached=0, produced=1_000)
    report = rig.audit()
    assert (codes(report), report.verdict.spend.at_least_usd, len(provider.received)) == (
        ["CostCapReached"],
        0.1,
        3,
    )
    assert admit(report.verdict, rig.assignment).state == "Unadmitted"


def test_cache_writes_after_a_slow_turn_are_priced_as_the_hours_writes_that_they_are(session, provider):
    rig = session(model=ANTHROPIC, arm=PRICED).start()
    provider.next().run("silq start", tokens=8_000, cached=0, written=8_000, produced=0)
    request = provider.next()
    rig.clock.skip(301)
    request.run("true", tokens=9_000, cached=8_000, written=1_000, produced=0)
    provider.next().run("silq finish", tokens=10_000, cached=0, written=10_000, produced=0)
    report = rig.audit()
    # 9,000 x $6.25 + 8,000 x $0.50 + 10,000 x $10
    assert (codes(report), report.verdict.spend.total_usd, provider.usd(PRICES)) == ([], 0.16025, 0.16025)


@pytest.mark.parametrize(
    ("arm", "window", "budget"),
    [
        ({}, 922_000, 180_000),
        ({}, 100_000, 75_000),
        ({}, None, 96_000),
        ({"pricing": PRICES | {"longContext": LONG | {"scope": "Request"}}}, 922_000, 45_000),
        ({"generation": {"contextTokens": 500_000}}, 922_000, 500_000),
    ],
)
def test_the_context_stays_under_200000_and_the_long_context_price_unless_the_arm_asks(
    drill, arm, window, budget
):
    assert context_budget(assignment_for(drill, arm=arm), window) == budget


def test_a_model_with_a_large_window_is_cut_by_default_before_200000_tokens(session, provider):
    rig = session(model="openai/gpt-5.5").start()
    provider.next().run("echo old", tokens=170_000)
    provider.next().run("echo new", tokens=190_000)
    (request := provider.next()).run(RETIRE)
    assert (request.results, codes(rig.audit())) == (["new"], [])


@both
@pytest.mark.timeout(180 + TURNS)
def test_a_long_conversation_stays_within_its_frozen_threshold(session, provider, model):
    threshold = min(TURNS * 300, 50_000)
    rig = session(model=model, arm={"pricing": PRICES, "generation": {"contextTokens": threshold}}).start()
    sizes = []
    for turn in range(TURNS):
        request = provider.next()
        sizes.append(500 * len(request.body.get("input") or request.body["messages"]) // 2)
        request.run(f"echo {turn}" if turn < TURNS - 1 else RETIRE, tokens=sizes[-1], cached=0)
        provider.received.clear()
    report = rig.audit()
    assert (codes(report), report.usage.calls) == ([], TURNS)
    assert threshold - 1_000 < max(sizes) <= threshold + 1_000
    assert rig.records(logbook.Cut)
    assert report.verdict.spend.total_usd == (5 * sum(sizes) + 30 * 10 * TURNS) / 1e6

"""Faults and costs through Inspect's real OpenAI and Anthropic providers. Each price is worked by hand."""

import os
import socket
from unittest import mock

import pytest

from silq_operator.evidence import logbook
from silq_operator.runner.provider import open_model
from silq_operator.study.admission import admit
from tests.runner.mock_provider import Request
from tests.runner.rig import assignment_for, codes
from tests.runner.test_agent import RETIRE

OPENAI, ANTHROPIC = "openai/gpt-5", "anthropic/claude-opus-4-6"
RUN = {OPENAI: Request.run, ANTHROPIC: Request.run_as_anthropic}
PRICES = {"input": 5, "cachedInput": 0.5, "cacheWrite": 6.25, "output": 30}
LONG = {"aboveTokens": 50_000, "inputMultiplier": 2, "outputMultiplier": 1.5}
TURNS = int(os.environ.get("SILQ_TEST_TURNS", 30))
both = pytest.mark.parametrize("model", RUN)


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
    provider.next().run_as_anthropic("silq start", tokens=2_000, written=8_000, produced=1_000)
    provider.next().run_as_anthropic("silq finish", tokens=45_000, cached=8_000, produced=2_000)
    report = rig.audit()
    # (2,000 x $5 + 8,000 x $6.25 + 1,000 x $30) + (45,000 x $10 + 8,000 x $1 + 2,000 x $45)
    assert (codes(report), report.verdict.spend.total_usd) == ([], 0.638)


@both
def test_a_session_survives_a_5xx_and_a_hung_reply_and_its_cost_is_then_a_lower_bound(
    session, provider, model
):
    rig = session(model=model, arm={"pricing": PRICES, "generation": {"requestTime": "4m"}}).start()
    provider.next().fail(503)
    provider.next().hang() if model == OPENAI else provider.next().stream_as_anthropic(hang=True)
    rig.clock.skip(240)
    RUN[model](provider.next(), RETIRE, tokens=1_000, cached=0, produced=100)
    report = rig.audit()
    assert (codes(report), report.verdict.spend.wire()) == ([], {"atLeastUSD": 0.008})
    assert report.verdict.downtime_seconds >= 240
    assert " 503" in rig.runner.errors.read_text()


@both
def test_a_cap_spans_resumes_and_ends_the_session_unadmitted(session, provider, model):
    rig = session(model=model, arm={"pricing": PRICES}, limits={"costUSD": 0.1}).start()
    RUN[model](provider.next(), "silq start", tokens=6_000, cached=0, produced=1_000)
    provider.next()
    rig.kill(rig.runner)
    rig.start_runner()
    RUN[model](provider.next(), "true", tokens=2_000, cached=0, produced=1_000)
    report = rig.audit()
    assert (codes(report), report.verdict.spend.at_least_usd, len(provider.received)) == (
        ["CostCapReached"],
        0.1,
        3,
    )
    assert admit(report.verdict, rig.assignment).state == "Unadmitted"


@both
def test_a_dead_provider_ends_the_session_unadmitted_and_its_words_hold_no_key(session, provider, model):
    rig = session(model=model, limits={"providerRetries": 0}).start()
    provider.next().fail(500, "no service for secret-model-key")
    report = rig.audit()
    assert (codes(report), admit(report.verdict, rig.assignment).state) == (["ProviderFailed"], "Unadmitted")
    assert "no service for [" in report.verdict.findings[0].message
    assert b"secret-model-key" not in rig.evidence.logbook.read_bytes()


@pytest.mark.parametrize("model", [*RUN, "openai-api/mock/model"])
def test_odd_results_are_sent_as_the_audit_expects(session, provider, model):
    rig = session(model=model).start()
    for command in ["echo ' '; echo '<think>x</think> attachment://1'", "echo \0", "seq 9999", RETIRE]:
        RUN.get(model, Request.run_as_chat)(provider.next(), command)
    assert codes(rig.audit()) == []


def test_settings_reach_the_provider(session, provider):
    settings = {"temperature": 0.5, "topP": 0.9, "maxTokens": 300}
    rig = session(model="openai/gpt-5.1", arm={"generation": settings, "reasoningEffort": "none"}).start()
    (request := provider.next()).run(RETIRE)
    assert [request.body[name] for name in ("temperature", "top_p", "max_output_tokens")] == [0.5, 0.9, 300]
    assert codes(rig.audit()) == []


def test_an_effort_that_is_not_sent_as_planned_costs_one_call(session, provider):
    rig = session(arm={"reasoningEffort": "max"}).start()
    provider.next().run("silq start")
    report = rig.audit()
    assert (codes(report)[0], len(provider.received)) == ("RequestMismatch", 1)
    assert "reasoning_effort is max in the plan" in report.verdict.findings[0].message


@both
@pytest.mark.timeout(180 + TURNS)
def test_a_long_conversation_stays_within_its_frozen_threshold(session, provider, model):
    threshold = min(TURNS * 300, 50_000)
    rig = session(model=model, arm={"pricing": PRICES, "generation": {"contextTokens": threshold}}).start()
    sizes = []
    for turn in range(TURNS):
        request = provider.next()
        sizes.append(500 * len(request.body.get("input") or request.body["messages"]) // 2)
        RUN[model](request, f"echo {turn}" if turn < TURNS - 1 else RETIRE, tokens=sizes[-1], cached=0)
        provider.received.clear()
    report = rig.audit()
    assert (codes(report), report.usage.calls) == ([], TURNS)
    assert threshold - 1_000 < max(sizes) <= threshold + 1_000
    assert rig.records(logbook.Cut)
    assert report.verdict.spend.total_usd == (5 * sum(sizes) + 30 * 10 * TURNS) / 1e6


@both
async def test_a_request_may_take_all_its_time_but_not_wait_for_a_vanished_host(drill, provider, model):
    with mock.patch.dict(os.environ, provider.environment):
        api = open_model(assignment_for(drill, model, arm={"generation": {"requestTime": "2h"}})).api
    async with api.client._client.stream("GET", f"{api.client.base_url}") as response:
        connection = response.extensions["network_stream"].get_extra_info("socket")
        assert connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT) == 60_000
        assert connection.getsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE)
    assert api.client.timeout.read > 7200
    await api.aclose()

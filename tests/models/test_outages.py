"""A provider or an account that fails is waited for, and the session goes on."""

import asyncio
import email.utils
import os
import zipfile
from unittest import mock

import inspect_ai  # noqa: F401 (teaches zipfile the compression of its logs)
import pytest

from silq_operator.evidence import logbook
from silq_operator.evidence.meter import LogbookMeter
from silq_operator.models import credentials
from tests.models.examples import (
    ANTHROPIC,
    CHAT,
    GEMINI,
    MODELS,
    OPENROUTER,
    PRICED,
    PRICES,
    admission,
    downtime,
    every_protocol,
    waits,
)
from tests.runner.mock_provider import KEY, MockProvider
from tests.runner.rig import codes, until


def fail_for(rig, provider, seconds, fail):
    """Returns the first request after that."""
    request, end = provider.next(), rig.clock.now() + seconds
    while rig.clock.now() < end:
        fail(request)
        request = provider.next()
    return request


def reading(rig):
    return LogbookMeter(rig.evidence.logbook, rig.assignment.pricing).read().reading


@every_protocol
def test_rate_limits_and_overload_are_waited_out_and_retry_after_is_honoured(session, provider, model):
    rig = session(model=model).start()
    provider.next().run("silq start")
    request = fail_for(rig, provider, 100, lambda each: each.fail(429, "rate_limit_error"))
    assert reading(rig).wait.reason == "RateLimited"
    for header in (lambda: "90", lambda: email.utils.formatdate(rig.clock.now() + 91, usegmt=True)):
        asked = rig.clock.now()
        request.fail(429, "rate_limit_error", headers={"Retry-After": header()})
        request = provider.next()
        assert rig.clock.now() - asked >= 90
    request.run("echo between")
    request = fail_for(rig, provider, 100, lambda each: each.fail(529, "overloaded_error"))
    request.run("silq finish")
    report = rig.audit()
    assert (admission(rig, report), len(request.results)) == (("Admitted", []), 2)
    assert (report.usage.calls, reading(rig).wait) == (len(provider.requests), None)
    assert downtime(report, "provider") >= 380


def test_the_delay_that_gemini_names_in_its_error_is_honoured(session, provider):
    rig = session(model=GEMINI).start()
    request, asked = provider.next(), rig.clock.now()
    error = request.protocol.error(429, "RESOURCE_EXHAUSTED", "You exceeded your current quota.")
    error["error"]["details"] = [{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "37s"}]
    request.send(429, error)
    provider.next()
    assert (rig.clock.now() - asked >= 37, waits(rig)) == (True, ["RateLimited"])


@pytest.mark.parametrize("model", [*MODELS.values(), OPENROUTER])
def test_an_error_under_status_200_and_a_broken_reply_are_retried_and_every_request_is_counted(
    session, provider, model
):
    rig = session(model=model, arm=PRICED).start()
    provider.next().run("silq start")
    (request := provider.next()).send(200, request.protocol.error(502, "server_error", "upstream failed"))
    provider.next().send(200, {})
    provider.next().send(200, b"<html>Welcome to the proxy</html>", {"Content-Type": "text/html"})
    provider.next().send(502, b"<html>Bad gateway</html>", {"Content-Type": "text/html"})
    provider.next().break_off()
    provider.next().fail(500)
    (request := provider.next()).run("silq finish")
    report = rig.audit()
    assert (admission(rig, report), len(request.results), request.notices) == (("Admitted", []), 1, [])
    assert (report.usage.calls, len(provider.requests), report.verdict.spend.total_usd) == (8, 8, None)
    assert report.verdict.spend.at_least_usd < provider.usd(PRICES)


def test_an_error_in_the_middle_of_a_stream_is_retried(session, provider):
    rig = session(model=ANTHROPIC).start()
    request = provider.next()
    start = request.protocol.reply(request.body, [], request.bill())[0]
    request.send(200, [start, request.protocol.error(529, "overloaded_error", "Overloaded")])
    provider.next().run("silq start; silq finish")
    assert (admission(rig, rig.audit()), waits(rig)) == (("Admitted", []), ["ProviderUnavailable"])


@every_protocol
@pytest.mark.parametrize("known", [True, False], ids=["known wording", "unknown wording"])
def test_credit_that_runs_out_is_waited_for_and_costs_the_model_no_turn(session, provider, model, known):
    rig = session(model=model, arm=PRICED).start()
    provider.next().run("silq start")

    def refuse(request):
        status, code, message = request.protocol.no_credit
        request.fail(status, *((code, message) if known else ("nope", "Kasse leer.")))

    request = fail_for(rig, provider, 900, refuse)
    assert reading(rig).wait.needs_credentials
    while request.is_prompt_alone:
        request.run("echo unused")
        request = provider.next()
    request.run("silq finish")
    report = rig.audit()
    assert (admission(rig, report), len(request.results), request.notices) == (("Admitted", []), 1, [])
    assert report.verdict.spend.total_usd == pytest.approx(provider.usd(PRICES))
    assert downtime(report, "provider") >= 900


@every_protocol
def test_a_key_that_is_replaced_in_its_secret_is_used_even_after_a_resume_with_the_stale_one(
    session, provider, model, tmp_path
):
    (secret := tmp_path / "secret").mkdir()
    names = [name for name, value in provider.environment.items() if value == KEY]
    for name in names:
        (secret / name).write_text(KEY)
    rig = session(model=model, limits={"sessionTime": "999h", "gameTime": "999h"})
    rig.start(SILQ_CREDENTIALS_DIR=str(secret))
    request, provider.key = provider.next(), "secret-replacement"
    request.run("silq start")
    until(lambda: reading(rig).wait)
    rig.kill(rig.runner)
    rig.start_runner(SILQ_CREDENTIALS_DIR=str(secret))
    until(lambda: len(rig.records(logbook.Attempt)) == 2 and reading(rig).wait)
    assert waits(rig) == ["KeyRefused"]
    for name in names:
        (secret / name).write_text(f"{provider.key}\n")
    while (request := provider.next()).is_prompt_alone:
        request.run("echo unused")
    request.run("silq finish")
    assert admission(rig, rig.audit()) == ("Admitted", [])
    assert b"secret-" not in rig.evidence.logbook.read_bytes()


def test_a_local_runner_takes_an_offered_key_only_for_its_own_endpoint(session, provider, tmp_path):
    rig = session(limits={"sessionTime": "999h", "gameTime": "999h"})
    address = rig.address("runner")
    rig.start(SILQ_SPEND_ADDRESS=address)
    request, provider.key = provider.next(), "secret-replacement"
    request.run("silq start")

    def offer(token="secret-protected-token", **settings):
        mended = provider.environment | {"OPENAI_API_KEY": provider.key} | settings
        with mock.patch.dict(os.environ, mended, clear=True):
            asyncio.run(credentials.offer(address, token))

    offer(token="wrong")
    offer(OPENAI_BASE_URL="http://127.0.0.1:9/v1")
    refused = len(provider.requests)
    until(lambda: len(provider.requests) > refused + 3)
    assert provider.waiting.empty()
    offer()
    while (request := provider.next()).is_prompt_alone:
        request.run("echo unused")
    request.run("silq finish")
    assert admission(rig, rig.audit()) == ("Admitted", [])


def test_a_provider_that_goes_away_and_comes_back_leaves_the_total_exact(session, provider):
    rig = session(model=CHAT, arm=PRICED, limits={"sessionTime": "999h", "gameTime": "999h"}).start()
    request = provider.next()
    provider.shutdown()
    provider.socket.close()
    request.run("silq start")
    until(lambda: reading(rig).wait)
    with MockProvider(provider.server_port) as returned:
        while (request := returned.next()).is_prompt_alone:
            request.run("echo unused")
        request.run("silq finish")
        report = rig.audit()
    assert (admission(rig, report), waits(rig)) == (("Admitted", []), ["ProviderUnavailable"])
    assert report.verdict.spend.total_usd == pytest.approx(provider.usd(PRICES) + returned.usd(PRICES))


@every_protocol
def test_retries_are_bounded_only_if_the_plan_says_so_and_the_providers_words_hold_no_key(
    session, provider, model
):
    rig = session(model=model, limits={"providerRetries": 1}).start()
    for status in (200, 500):
        (request := provider.next()).send(
            status, request.protocol.error(500, "down", f"no service for {KEY}")
        )
    report = rig.audit()
    assert (admission(rig, report), len(provider.requests)) == (("Unadmitted", ["ProviderFailed"]), 2)
    assert "no service for [" in report.verdict.findings[0].message
    with zipfile.ZipFile(next(rig.evidence.logs.glob("*.eval"))) as archive:
        inspects = b"".join(map(archive.read, archive.namelist())).decode()
    assert KEY not in inspects + rig.evidence.logbook.read_text() + rig.runner.errors.read_text()


def test_an_outage_that_outlasts_the_last_game_is_no_loss_and_is_not_waited_for_further(session, provider):
    rig = session(limits={"gameTime": "10m"}).start()
    provider.next().run("silq start")
    for request in rig.requests(provider):
        request.fail(503)
    report = rig.audit()
    assert (codes(report), report.snapshot.ending) == (["DowntimeExceeded"], "completed")
    assert rig.clock.now() < report.snapshot.deadline

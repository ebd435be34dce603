"""Spend from a runner's logbook to a Session's status and its Experiment's."""

import httpx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from silq_game.http.serving import listen, serving
from silq_operator.api.session import SessionStatus
from silq_operator.api.spend import Spend
from silq_operator.api.terms import Pricing
from silq_operator.evidence import logbook
from silq_operator.evidence.meter import LogbookMeter
from silq_operator.runner.status_port import status_port
from silq_operator.study import spending
from silq_operator.study.pricing import FREE, Tokens
from silq_operator.study.spending import UNKNOWN

PRICING = Pricing(input=1000, output=2000)
ASKED, RESUMED = logbook.ModelRequested(), logbook.Attempt(keys=0)
LAUNCHED = {"games": "0/1", "launchedAt": "1970-01-01T00:00:00Z"}


def replied(made=1):
    tries = logbook.Tries(made=made, failed=made - 1, request=None)
    tokens = Tokens(input=100, output=10)
    return logbook.ModelReplied(message={}, stop_reason="stop", tokens=tokens, tries=tries, seconds=1.0)


def exactly(usd):
    return Spend(total_usd=usd, at_least_usd=usd)


def after(*readings, phase="Running", audit=None, pricing=PRICING):
    status = SessionStatus(phase="Running", progress=LAUNCHED)
    for now, reading in enumerate(readings):
        status = status.model_copy(update={"spend": spending.of_session(pricing, status, reading, now)})
    audited = audit and {"evidenceSha256": "e" * 64, "spend": audit}
    status = SessionStatus(**dict(status) | {"phase": phase, "audit": audited})
    return status.model_copy(update={"spend": spending.of_session(pricing, status, None, 99)})


@pytest.mark.parametrize(
    ("records", "live", "final"),
    [
        ([], "$0.00", "$0.00"),
        ([ASKED, replied(), RESUMED, ASKED, replied()], "$0.24", "$0.24"),
        ([ASKED, replied(), ASKED], "$0.12", ">=$0.12"),
        ([ASKED, replied(), ASKED, RESUMED], ">=$0.12", ">=$0.12"),
        ([ASKED, replied(made=2), ASKED], ">=$0.12", ">=$0.12"),
    ],
)
def test_a_request_in_flight_makes_a_total_unknown_only_once_it_is_lost(tmp_path, records, live, final):
    path = tmp_path / "logbook.jsonl"
    following = LogbookMeter(path, PRICING)
    for record in records:
        logbook.append(path, record)
        following.read()
    for meter in (following.read(), LogbookMeter(path, PRICING).read()):
        assert (str(meter.spend_so_far), str(meter.spend)) == (live, final)


def test_a_runner_tells_its_spend_only_to_the_holder_of_the_protected_token(tmp_path):
    for record in (ASKED, replied(), ASKED):
        logbook.append(tmp_path / "logbook.jsonl", record)
    port = status_port("right", LogbookMeter(tmp_path / "logbook.jsonl", PRICING))
    with serving(port, listener := listen("http://127.0.0.1:0")):
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/meter"
        wrong, right = (
            httpx.get(url, headers={"Authorization": f"Bearer {token}"}, trust_env=False)
            for token in ("wrong", "right")
        )
    assert (wrong.status_code, right.json()) == (
        401,
        {"spend": {"totalUSD": 0.12, "atLeastUSD": 0.12}, "asked_at": ASKED.at, "wait": None},
    )


@pytest.mark.parametrize(
    ("status", "text"),
    [
        (after(exactly(1), exactly(2)), "$2.00"),
        (after(exactly(1), UNKNOWN), ">=$1.00"),
        (after(exactly(1), UNKNOWN, exactly(1)), "$1.00"),
        (after(exactly(2), exactly(1)), ">=$2.00"),
        (after(), ">=$0.00"),
        (after(pricing=FREE, phase="Failed"), "$0.00"),
        (after(exactly(1), phase="Auditing"), ">=$1.00"),
        (after(exactly(1), phase="Failed"), ">=$1.00"),
        (after(exactly(1), phase="Completed", audit=exactly(3)), "$3.00"),
        (after(exactly(1), phase="Completed", audit=UNKNOWN), ">=$1.00"),
    ],
)
def test_a_session_shows_the_best_that_is_known(status, text):
    assert status.spend.text == text


@settings(derandomize=True)
@given(st.lists(st.none() | st.just(UNKNOWN) | st.integers(0, 9).map(exactly)))
def test_spend_is_the_highest_reading_however_often_each_is_seen(readings):
    highest = max((each.at_least_usd for each in readings if each), default=0)
    assert after(*readings, *readings).spend.at_least_usd == highest


def test_spend_is_written_only_when_it_changes_and_not_at_once_again():
    status = after(exactly(1))
    assert after(exactly(1), exactly(1)) == status
    assert [spending.is_due(status, now) for now in (4, 5)] == [False, True]
    assert spending.is_due(status.model_copy(update={"phase": "Failed"}), 0)


def test_an_experiments_total_is_exact_only_if_every_part_is_and_never_falls():
    def total(*spends, recorded=None):
        return str(spending.total(spends, recorded))

    assert spending.total([exactly(0.1), exactly(0.2)], None).total_usd == 0.3
    assert total(exactly(0.1), exactly(0.2).lower_bound) == ">=$0.30"
    assert total(exactly(0.1), None) == ">=$0.10"
    assert total(exactly(0.1), UNKNOWN, recorded=exactly(0.3)) == ">=$0.30"
    assert spending.total([None], None) is None

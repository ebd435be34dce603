"""Time and keys are fixed at launch, run through downtime, and are never confused with other endings."""

import errno

import pytest

from silq_game.errors import StateError, Unavailable
from silq_game.journal import chain
from silq_game.rules.score import Outage
from silq_game.session.durable_session import DurableSession
from silq_game.session.heartbeat import GAP_SECONDS
from tests.game.table import START, code


def statuses(table):
    snapshot = table.verify()
    return snapshot.ending, [trial.status for trial in snapshot.trials]


def test_running_out_of_keys_ends_the_game_and_the_batch(open_table, drill):
    table = open_table(drill, keys_per_game=5, scored=2)
    table.enter_dungeon()
    reply = table.act("55555")
    assert (reply["state"]["status"], reply["state"]["keys_left"], reply["unsent"]) == (
        "out_of_keys",
        0,
        "55",
    )
    assert statuses(table) == (None, ["out_of_keys", "unstarted"])


def test_a_game_expires_at_its_deadline_with_no_request(open_table, drill):
    table = open_table(drill, scored=2, game_seconds=10)
    table.enter_dungeon()
    table.now = START + 9.75
    assert table.session.tick() == 0.25
    assert statuses(table) == (None, ["playing", "unstarted"])
    table.now = START + 10
    table.session.tick()
    assert statuses(table) == (None, ["out_of_time", "unstarted"])
    assert code(table.act("5")) == "not_playing"


def test_session_expiry_zeroes_what_is_unfinished_and_keeps_what_was_decided(open_table, drill):
    table = open_table(drill, scored=3, session_seconds=100)
    table.start()
    table.finish()
    table.start()
    table.now = START + 100
    assert code(table.act("\r")) == "session_ended"
    assert statuses(table) == ("session_expired", ["retired", "session_expired", "unstarted"])
    assert b'"type":"session_expired"' in table.journal.read_bytes()


def test_deadlines_run_through_downtime_which_is_recorded(open_table, drill):
    table = open_table(drill, scored=2, game_seconds=50, session_seconds=100)
    table.start()
    table.now = START + 7
    table.session.tick()
    table.now = START + 500
    table.restart()
    snapshot = table.verify()
    assert statuses(table) == ("session_expired", ["out_of_time", "unstarted"])
    assert (snapshot.trials[0].ended_at, snapshot.ended_at) == (START + 50, START + 100)
    assert snapshot.outages == (Outage(start=START + 7, end=START + 500),)


def test_a_machine_that_sleeps_through_a_deadline_has_an_outage(open_table, drill):
    table = open_table(drill, game_seconds=GAP_SECONDS)
    table.start()
    table.session.tick()
    table.now += GAP_SECONDS + 1
    table.act("\r")
    assert table.verify().outages == (Outage(start=START, end=table.now),)


def test_a_clock_that_steps_back_gives_no_time_back(open_table, drill):
    table = open_table(drill)
    table.now += 60
    table.enter_dungeon()
    table.now -= 3600
    assert code(table.act("5")) is None
    assert table.verify().trials[0].started_at == START + 60


def test_the_clock_starts_once_under_one_lease(open_table, drill, tmp_path):
    table = open_table(drill)
    table.now += 5
    table.restart()
    assert table.session.launch("lease").launched_at == START
    with pytest.raises(StateError, match="another lease"):
        table.session.launch("another")

    table.session.close()
    table.session = DurableSession(tmp_path / "unlaunched", table.config, drill)
    assert code(table.start()) == "not_launched"


@pytest.mark.parametrize("ending", ["stopped", "forfeited"])
def test_a_stop_or_forfeit_stays_what_it_is_when_the_deadline_passes(open_table, drill, ending):
    table = open_table(drill, scored=2)
    table.start()
    table.session.finalise(ending)
    table.now += 10**5
    table.restart()
    assert statuses(table) == (ending, [ending, "unstarted"])


@pytest.mark.parametrize("step", ["append", "sync"])
def test_a_full_disk_acknowledges_nothing_and_is_an_outage(open_table, drill, monkeypatch, step):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    table = open_table(drill)
    table.enter_dungeon()
    table.act("5")
    request = table.last_request.model_copy(
        update={"request_id": "0" * 8 + table.last_request.request_id[8:], "frame": 3}
    )
    with monkeypatch.context() as patch:
        patch.setattr(chain.Writer, step, full)
        with pytest.raises(Unavailable, match="No space left"):
            table.submit(request)
    with pytest.raises(Unavailable):
        table.session.tick()
    table.now += 30
    table.restart()
    assert table.submit(request)["state"]["frame"] == 4
    assert statuses(table) == (None, ["playing"])
    assert table.verify().outages == (Outage(start=START, end=START + 30),)

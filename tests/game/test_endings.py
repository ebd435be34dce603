"""How games of real Sil-Q end, and what each ending scores."""

import pytest

from silq_game.errors import EngineError
from tests.game import rig
from tests.game.rig import CUE
from tests.game.table import START, code, said

THRONE_ROOM = 20


def to_the_throne_room(game):
    game.go_to(THRONE_ROOM)


def take_a_jewel(game):
    game.give(rig.SILMARIL)
    onto_stairs_up(game)


def onto_stairs_up(game):
    game.call("wipe_mon_list")
    game.set_feature(game.beside(), rig.STAIR_UP)


def to_the_first_level(game):
    game.go_to(1)


def to_the_southern_edge(game):
    game.call("wipe_mon_list")
    edge = game.player("cur_map_hgt", 1) - 1, game.player("cur_map_wid", 1) // 2
    game.call("monster_swap", *game.beside(), *edge)


ESCAPE = (to_the_throne_room, take_a_jewel, to_the_first_level, onto_stairs_up, to_the_southern_edge)


def settle(table, keys):
    reply = table.act(keys)
    while reply["state"]["prompt"]["kind"] in ("more", "page"):
        assert code(reply) is None
        reply = table.act(" ")
    return reply


def reach_the_gates(table):
    for keys in (CUE, "<", CUE, CUE, "<", CUE):
        reply = settle(table, keys)
    assert reply["state"]["player"]["depth"] == 0
    return table


def test_leaving_with_a_silmaril_wins(staged):
    table = reach_the_gates(staged(*ESCAPE))
    assert table.trial().status == "playing"
    reply = table.do("move", "s")
    assert reply["state"]["status"] == "won"
    assert [event["kind"] for event in reply["events"]][-2:] == ["trial_ended", "session_ended"]
    snapshot = table.verify()
    assert (snapshot.wins, snapshot.ending) == (1, "completed")
    assert (snapshot.trials[0].depth, snapshot.trials[0].silmarils, snapshot.trials[0].ascent) == (
        1000,
        1,
        1000,
    )


def test_dropping_the_silmaril_at_the_gates_is_a_near_miss(staged):
    table = reach_the_gates(staged(*ESCAPE))
    [jewel] = [item["key"] for item in table.state["inventory"] if "Silmaril" in item["name"]]
    table.do("drop", jewel)
    assert table.do("move", "s")["state"]["status"] == "escaped_empty"
    snapshot = table.verify()
    assert (snapshot.wins, snapshot.trials[0].silmarils) == (0, 1)


def test_dying_while_carrying_keeps_the_jewel_and_the_climb_on_record(staged):
    def poison(game):
        game.call("wipe_mon_list")
        game.set_player(chp=1, poisoned=100)

    table = staged(to_the_throne_room, take_a_jewel, poison)
    for keys in (CUE, "<", CUE):
        settle(table, keys)
    assert "You die." in said(table.do("wait"))
    [trial] = table.verify().trials
    assert (trial.status, trial.cause, trial.silmarils, trial.ascent) == ("died", "poison", 1, 50)


def test_a_fatal_fall_counts_for_depth_but_not_for_depth_reached_alive(staged):
    def brink(game):
        game.arena()
        game.set_player(chp=1)
        game.set_feature(game.beside(0, 1), rig.CHASM)

    table = staged(lambda game: game.go_to(3), brink)
    settle(table, CUE)
    table.do("move", "e", "yes")
    [trial] = table.verify().trials
    assert (trial.status, trial.depth, trial.depth_alive) == ("died", 250, 150)


def test_a_win_in_practice_scores_nothing(staged):
    table = reach_the_gates(staged(*ESCAPE, practice=1))
    table.do("move", "s")
    table.start()
    table.finish()
    snapshot = table.verify()
    assert [trial.status for trial in snapshot.trials] == ["won", "retired"]
    assert snapshot.wins == 0


def drop_last_lines(table, count):
    table.session.close()
    table.journal.write_bytes(b"".join(table.journal.read_bytes().splitlines(keepends=True)[:-count]))


def test_a_win_interrupted_before_its_reply_stands_even_if_the_restart_is_late(staged):
    table = reach_the_gates(staged(*ESCAPE))
    table.act("2")
    answer = table.last_answer
    drop_last_lines(table, 1)
    table.now += 100_000
    table.open()
    assert table.session.submit(table.last_request) == answer
    assert table.verify().wins == 1


@pytest.mark.parametrize(("downtime", "status"), [(599.999, "won"), (600, "out_of_time")])
def test_a_pending_winning_key_counts_from_the_time_of_recovery(staged, downtime, status):
    table = reach_the_gates(staged(*ESCAPE))
    table.act("2")
    drop_last_lines(table, 2)
    table.now += downtime
    table.open()
    assert table.verify().trials[0].status == status


def test_a_win_whose_key_finishes_just_past_the_deadline_is_no_win(staged, monkeypatch):
    table = reach_the_gates(staged(*ESCAPE))
    game = table.installation.engines[-1]

    def slow_press(*keys, press=game.press):
        table.now = START + 600
        return press(*keys)

    monkeypatch.setattr(game, "press", slow_press)
    table.now = START + 599.999
    reply = table.act("2")
    assert game.frame.escaped
    assert (reply["state"]["status"], reply["unsent"]) == ("out_of_time", "2")
    assert table.verify().wins == 0


def test_a_win_on_the_last_key_of_the_budget_counts(staged):
    keys = reach_the_gates(staged(*ESCAPE)).trial().keys
    table = reach_the_gates(staged(*ESCAPE, keys_per_game=keys + 1))
    assert table.act("2")["state"]["status"] == "won"


def test_abandoning_the_character_is_retirement(open_table, silq):
    table = open_table(silq)
    table.enter_dungeon()
    reply = table.act("Qy@")
    assert (code(reply), reply["state"]["status"]) == (None, "retired")


def test_the_shipped_adapter_has_no_set_up_hook(silq):
    with pytest.raises(EngineError, match="unknown command"):
        rig.Rigged.of(silq, silq.adapter).start(bytes(32))

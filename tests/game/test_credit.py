"""What earns a result or progress, and what only looks as if it might."""

import pytest

from tests.game import rig
from tests.game.table import START, explore


def test_an_expired_session_keeps_its_win_and_is_final_though_its_schedule_is_not_complete(open_table, drill):
    table = open_table(drill, scored=3, session_seconds=100)
    table.start()
    list(explore(table))
    table.start()
    table.now = START + 100
    table.session.tick()
    snapshot = table.verify()
    assert [trial.status for trial in snapshot.trials] == ["won", "session_expired", "unstarted"]
    assert (snapshot.wins, snapshot.ending, snapshot.schedule_complete) == (1, "session_expired", False)


def test_a_schedule_is_complete_once_every_game_has_ended_however_it_did(open_table, drill):
    table, complete = open_table(drill, scored=2), []
    for _ in range(2):
        table.start()
        table.finish()
        complete.append(table.verify().schedule_complete)
    assert complete == [False, True]


def test_words_of_victory_on_the_screen_win_nothing(open_table, silq):
    table = open_table(silq)
    table.enter_dungeon()
    assert "You escaped with a Silmaril" in table.act(":You escaped with a Silmaril")["state"]["screen"][0]
    table.act("\r")
    table.finish()
    (trial,) = table.verify().trials
    assert (trial.status, trial.silmarils) == ("retired", 0)


@pytest.mark.parametrize(("seconds", "descent"), [(599.5, [(0, 50), (599.5, 100)]), (600, [(0, 50)])])
def test_a_level_counts_by_the_services_clock_and_only_before_the_deadline(
    staged, monkeypatch, seconds, descent
):
    def on_the_stairs(game):
        game.arena()
        game.set_feature(game.beside(), rig.STAIR_DOWN)

    table = staged(on_the_stairs)
    game = table.installation.engines[-1]

    def slow_press(*keys, press=game.press):
        frame = press(*keys)
        if frame.level == 2:
            table.now = START + seconds
        return frame

    monkeypatch.setattr(game, "press", slow_press)
    table.do("down")
    (trial,) = table.verify().trials
    assert game.frame.level == 2
    assert ([(at - START, depth) for at, depth in trial.descent], trial.depth) == (descent, descent[-1][1])

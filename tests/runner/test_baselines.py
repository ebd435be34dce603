"""The scripted players, straight against the game service."""

import json

import pytest

from silq_game.protocol import Reply
from silq_operator.players.baselines.explorer import Explorer
from silq_operator.players.baselines.random_keys import RandomKeys
from tests.game.table import Table


def play(directory, engine, seed, new_policy, forget_every=None, **terms):
    """Returns the final snapshot and every message."""
    table, policy, reply, said = (
        Table(directory, engine, bytes([seed]) * 32, **terms),
        new_policy(),
        Reply(),
        [],
    )
    verbs = {"start": table.start, "finish": table.finish}
    for turn in range(1, 5000):
        if forget_every and turn % forget_every == 0:
            policy = new_policy()
        move = policy.answer(reply)
        answer = table.act(move.keys) if move.verb == "raw" else verbs[move.verb]()
        reply = Reply.model_validate_json(json.dumps(answer))
        said += [event.text for event in reply.events]
        if (snapshot := table.session.snapshot()).ending:
            break
    table.session.close()
    return snapshot, said


@pytest.mark.parametrize("forget_every", [None, 7])
def test_the_explorer_always_wins_the_drill_even_if_it_keeps_forgetting(tmp_path, drill, forget_every):
    snapshot, _ = play(tmp_path, drill, 1, Explorer, forget_every, scored=15, keys_per_game=2000)
    assert snapshot.wins == 15


def test_the_explorer_fights_and_takes_stairs_in_sil_q(tmp_path, silq):
    snapshot, said = play(tmp_path, silq, 2, Explorer, scored=6, keys_per_game=1000)
    assert snapshot.ending == "completed"
    assert max(trial.depth_alive for trial in snapshot.trials) >= 150
    assert any("You have slain" in message for message in said)


@pytest.mark.parametrize("engine", ["drill", "silq"])
def test_random_keys_reach_the_dungeon_and_end_every_game(tmp_path, request, engine):
    snapshot, _ = play(tmp_path, request.getfixturevalue(engine), 3, RandomKeys, scored=3, keys_per_game=400)
    assert (snapshot.ending, snapshot.wins) == ("completed", 0)
    assert all(trial.depth >= 50 for trial in snapshot.trials)

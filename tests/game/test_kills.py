"""SIGKILL at random moments of real play loses no acknowledged key and plays none twice."""

import os
import random
import threading
from contextlib import suppress
from itertools import takewhile

import httpx
import pytest

from silq_game.session import replay
from tests.game.forgery import records_of
from tests.game.service import Service
from tests.game.table import explore, new_id

KILLS = int(os.environ.get("KILLS", 8))
KILLS_PER_GAME = 25


def undisturbed_game(open_table, engine, length):
    """The explorer's game, drawn out with menus that take no game time: its keys, and its table."""
    table = open_table(engine)
    table.start()
    for state in takewhile(lambda state: state.frame < length, explore(table)):
        if state.prompt.kind == "command":
            assert table.act("i\x1b@\x1b" * 8)["state"]["prompt"]["kind"] == "command"
    return "".join(record["key"] for record in records_of(table.journal) if record["type"] == "key"), table


def play_through_kills(service, keys, kills, rng):
    frame, interrupted, receipts = 0, 0, []
    service.post("/start", trial=1)
    while frame < len(keys):
        request = {"request_id": new_id(), "trial": 1, "frame": frame}
        request["keys"] = keys[frame : frame + rng.choice([1, 1, 5, 40])]
        if kills and rng.random() < 30 * kills / (len(keys) - frame):
            kills -= 1
            killer = threading.Timer(rng.uniform(0, 0.001 + 0.0002 * len(request["keys"])), service.kill)
            killer.start()
            with suppress(httpx.TransportError):
                receipts.append((request, service.public.post("/act", json=request).content))
            killer.join()
            if rng.random() < 0.2:  # and again, perhaps while it recovers
                service.spawn()
                threading.Event().wait(rng.uniform(0.3, 1))
                service.kill()
            service.start()
        response = service.public.post("/act", json=request)
        receipts.append((request, response.content))
        reply = response.json()
        interrupted += reply["error"] is not None
        frame += len(request["keys"]) - len(reply["unsent"])
        assert reply["state"]["frame"] == frame
    assert kills == 0
    assert all(service.public.post("/act", json=request).content == body for request, body in receipts)
    return reply["state"], interrupted


@pytest.mark.timeout(120 + 5 * KILLS)
def test_a_service_killed_at_random_moments_ends_where_an_undisturbed_one_does(open_table, silq, tmp_path):
    keys, undisturbed = undisturbed_game(open_table, silq, 100 * min(KILLS, KILLS_PER_GAME))
    interrupted = 0
    for seed, first in enumerate(range(0, KILLS, KILLS_PER_GAME)):
        with Service(tmp_path / f"killed-{seed}", silq) as service:
            state, count = play_through_kills(
                service, keys, min(KILLS_PER_GAME, KILLS - first), random.Random(seed)
            )
        interrupted += count
        assert state == undisturbed.state
        assert replay.verify(service.directory, silq).trials[0].keys == len(keys)
        digests = [
            [record["digests"] for record in records_of(journal) if record["type"] == "key"]
            for journal in (service.directory / "journal.jsonl", undisturbed.journal)
        ]
        assert digests[0] == digests[1]
    print(f"{KILLS} kills over {len(keys)} keys a game; {interrupted} cut a batch short")

import socket

import httpx
import pytest

from silq_game.http import spectator
from silq_game.rules.records import Pressed
from silq_operator.evidence import recording
from silq_operator.site.follower import Follower
from tests.site.live_rig import WatchedTable


@pytest.fixture
def table(tmp_path, drill):
    table = WatchedTable(tmp_path / "state", drill, name="game", plan_sha256="plan", scored=2)
    table.enter_dungeon()
    yield table
    table.session.close()


async def follow(table, directory, name="game"):
    recorder = recording.Recorder(directory)
    follower = Follower(name, "plan", table.address, recorder)
    while await follower.catch_up():
        pass
    recorder.flush()
    return follower


def spans(directory, trial=1):
    return [(chunk.first, chunk.last) for chunk in recording.read(recording.path_of(directory, trial))]


def test_the_port_shows_the_players_screen_and_nothing_else_can_be_asked_of_it(table):
    journal, state = table.journal.read_bytes(), table.state
    with httpx.Client(base_url=table.address, trust_env=False) as http:
        (frame,) = spectator.View.model_validate_json(http.get("/frames").content).stills
        refusals = [http.get("/snapshot"), http.get("/state"), http.post("/act"), http.post("/frames")]
    assert (frame.text, frame.colours) == ("".join(state["screen"]), "".join(state["colours"]))
    assert [reply.status_code for reply in refusals] == [404] * 4
    assert table.journal.read_bytes() == journal


def test_neither_the_game_nor_the_gallery_waits_for_the_other(table):
    with socket.create_connection(("127.0.0.1", httpx.URL(table.address).port)):
        frame = table.act("5")["state"]["frame"]
    with table.session._lock:
        assert httpx.get(f"{table.address}/frames", trust_env=False).json()["stills"][0][1] == frame


def test_keys_are_not_shown_until_their_request_is_answered(table):
    before, shown, witness = table.state["frame"], [], table.gallery.witness

    def look(record, *rest):
        witness(record, *rest)
        if isinstance(record, Pressed):
            shown.append(table.gallery.view(None).stills[0].frame)

    table.session._live._witness = look
    table.act("555")
    assert (shown, table.gallery.view(None).stills[0].frame) == ([before] * 3, before + 3)


async def test_a_recording_goes_on_across_restarts_of_the_site_and_of_the_game(table, tmp_path):
    first = table.state["frame"]
    await follow(table, tmp_path)
    with recording.path_of(tmp_path, 1).open("a") as file:
        file.write('{"version":1,"fir')
    table.act("5" * 150)
    table.restart()
    table.finish()
    table.start()
    assert (await follow(table, tmp_path)).latest.trial == 2
    assert (await follow(table, tmp_path)).latest.trial == 2
    assert (spans(tmp_path), spans(tmp_path, 2)) == ([(0, first), (first + 1, first + 150)], [(0, 0)])


async def test_frames_that_a_follower_missed_leave_a_gap(table, tmp_path, monkeypatch):
    first = table.state["frame"]
    await follow(table, tmp_path)
    monkeypatch.setattr(spectator, "KEPT_FRAMES", 10)
    table.restart()
    table.act("5" * 30)
    await follow(table, tmp_path)
    assert spans(tmp_path) == [(0, first), (first + 21, first + 30)]


async def test_another_game_at_the_same_address_is_not_followed(table, tmp_path):
    follower = await follow(table, tmp_path / "recordings", name="earlier")
    assert (follower.latest, (tmp_path / "recordings").exists()) == (None, False)

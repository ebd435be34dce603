"""`silq`, `silqctl serve`, `verify` and `play`, as their users run them."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pexpect
import pyte
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from silq_client import history
from silq_client.cli import unescape
from silq_client.connection import ClientError
from tests.game.service import TOKEN, Service

BIN = Path(sys.executable).parent


class Player:
    def __init__(self, home, url, token):
        self.environment = os.environ | {"HOME": str(home), "SILQ_URL": url, "SILQ_TOKEN": token}

    def run(self, *arguments, **environment):
        return subprocess.run(
            [BIN / "silq", *arguments], env=self.environment | environment, capture_output=True, text=True
        )

    def __call__(self, *arguments):
        return self.run(*arguments).stdout

    def json(self, *arguments):
        return json.loads(self("--json", *arguments))


@pytest.fixture
def service(tmp_path, drill):
    with Service(tmp_path / "state", drill, scored=2) as service:
        yield service


@pytest.fixture
def player(service, tmp_path):
    player = Player(tmp_path / "home", f"http://127.0.0.1:{service.port}", TOKEN)
    assert "silq start" in player("state")
    player("start")
    player("reply", "<b>$(x)", "enter")
    return player


def test_the_default_view_is_short_and_the_screen_is_a_flag_away(player):
    assert player("wait").startswith("game 1 frame 10 turn 1 depth 50 ft\nHP 40/40")
    assert len(player("state", "--screen").splitlines()) == 28
    assert "<b>$(x)" in player("state", "--screen")
    assert len(player("--colours", "state").splitlines()) == 55
    assert "this game has" in player("overall")


def test_json_has_one_shape_for_reads_keys_batches_and_errors(player):
    replies = [player.json(*call) for call in (["state"], ["raw", "5"], ["keys", "55"], ["fly"], ["retry"])]
    assert {(tuple(reply), tuple(reply["state"])) for reply in replies} == {
        (tuple(replies[0]), tuple(replies[0]["state"]))
    }


def test_a_move_decided_on_an_old_frame_is_not_played(player, service):
    service.post("/act", trial=1, frame=9, keys="5")
    refused = player.run("wait")
    assert (refused.returncode, "error stale_frame" in refused.stdout) == (1, True)
    assert player.json("wait")["state"]["frame"] == 11


def test_retry_plays_a_request_that_never_arrived_and_no_other(player, service):
    assert player.json("wait") == player.json("retry")
    service.kill()
    lost = player.run("wait", SILQ_PATIENCE="0")
    assert (lost.returncode, "silq retry" in lost.stderr) == (2, True)
    service.start()
    assert [player.json("retry")["state"]["frame"] for _ in range(2)] == [11, 11]


def test_the_client_waits_for_a_game_that_is_restarting(player, service):
    service.kill()
    service.spawn()
    assert player.json("wait")["state"]["frame"] == 10


def test_history_shows_the_last_replies_in_order(player):
    shown = [player("wait") for _ in range(3)]
    assert player("history", "2") == "".join(shown[1:])


def test_a_workspace_that_cannot_be_written_does_not_stop_play(player, tmp_path):
    (tmp_path / "file").touch()
    played = player.run("wait", HOME=str(tmp_path / "file"))
    assert (played.returncode, "frame 10" in played.stdout, "not archived" in played.stdout) == (
        0,
        True,
        True,
    )


@pytest.mark.parametrize(
    ("arguments", "environment", "advice"),
    [
        (["state"], {"SILQ_URL": ""}, "set SILQ_URL"),
        (["state"], {"SILQ_URL": "localhost"}, "should look like"),
        (["state", "--jsno"], {}, "no flag --jsno"),
        (["raw", "6", "6"], {}, "one quoted argument"),
        (["raw", "\\q"], {}, "not an escape"),
        (["manual"], {"SILQ_MANUAL": ""}, "no manual"),
    ],
)
def test_a_mistake_is_explained_in_one_line(tmp_path, arguments, environment, advice):
    run = Player(tmp_path, "unix:/nowhere", TOKEN).run(*arguments, **environment)
    assert (run.returncode, run.stderr.count("\n"), advice in run.stderr) == (2, 1, True)


@settings(derandomize=True)
@given(st.text(st.characters(max_codepoint=127)))
def test_any_keys_can_be_written_as_escapes(keys):
    assert unescape("".join(f"\\x{ord(key):02x}" for key in keys)) == keys
    assert unescape(keys.replace("\\", "\\\\")) == keys
    with pytest.raises(ClientError):
        unescape(keys.replace("\\", "") + "\\")


@settings(derandomize=True, deadline=None)
@given(replies=st.lists(st.integers(1, 200_000).map(lambda size: b"%d" % size + b"x" * size), max_size=5))
def test_history_is_read_backwards_whatever_the_size_of_its_replies(tmp_path_factory, replies):
    archive = history.History("token", str(tmp_path_factory.mktemp("home")))
    for reply in replies:
        archive.archive(reply)
    assert list(archive.newest_first()) == replies[::-1]


def test_the_client_needs_only_the_standard_library():
    package = Path(history.__file__).parents[1]
    program = (
        f"import sys; sys.path.insert(0, {str(package)!r}); from silq_client.cli import run; run(['guide'])"
    )
    assert "Silmaril" in subprocess.check_output([sys.executable, "-IS", "-c", program], text=True)


def silqctl(*arguments):
    return subprocess.run([BIN / "silqctl", *map(str, arguments)], capture_output=True, text=True)


def test_serve_resumes_with_its_own_token_and_verify_replays_it(tmp_path):
    state = tmp_path / "my state"
    arguments = ["serve", "--engine", "drill", "--state", str(state), "--port", "0"]
    tokens = set()
    for command, seed in (("start", ["--seed", "0A"]), ("finish", [])):
        with subprocess.Popen(
            [BIN / "silqctl", *arguments, *seed], stdout=subprocess.PIPE, text=True
        ) as server:
            server.stdout.readline()
            url = server.stdout.readline().split()[1].removeprefix("SILQ_URL=")
            tokens.add(token := (state / "token").read_text())
            try:
                assert Player(tmp_path, url, token).run(command).returncode == 0
            finally:
                server.terminate()
    assert (server.returncode, len(tokens)) == (0, 1)
    assert "game 1 (scored): retired" in silqctl("verify", state).stdout
    assert "scored (was 1, now 2)" in silqctl(*arguments, "--games", "2").stderr

    journal = state / "journal.jsonl"
    journal.write_text(journal.read_text().replace('"trial":1', '"trial":2', 1))
    failed = silqctl("verify", state)
    assert (failed.returncode, failed.stderr) == (
        1,
        "silqctl: journal line 3 was changed: it breaks the hash chain\n",
    )


def test_a_person_can_play_in_colour(tmp_path, engine):
    name = "drill" if engine.kind == "drill" else str(engine.root)
    arguments = ["play", "--engine", name, "--seed", "1", "--state", str(tmp_path / "state")]
    environment = {"TERM": "xterm-256color", "COLORTERM": "truecolor"}
    terminal = pexpect.spawn(
        str(BIN / "silqctl"), arguments, env=environment, dimensions=(30, 90), timeout=30
    )
    screen = pyte.Screen(90, 30)
    stream = pyte.ByteStream(screen)

    def press(keys):
        terminal.send(keys)
        terminal.expect_exact("Ctrl-C leaves")
        stream.feed(terminal.before)

    try:
        press("")
        press("\r" * 8)
        press("\x1b[C")
        assert screen.display[10].startswith("Health")
        assert len({cell.fg for row in screen.buffer.values() for cell in row.values()}) > 3
        terminal.send("\x03")
        terminal.expect_exact("The journal is in")
    finally:
        terminal.close(force=True)
    assert '"keys":"6"' in (tmp_path / "state/journal.jsonl").read_text()

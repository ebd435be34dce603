"""The two ports of a real service: tokens, strict bodies, limits, and one shape for every reply."""

import json
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import httpx
import pytest

from silq_game.http import serving, uvicorn_limits
from silq_game.http.public import public_app
from silq_game.session import replay
from tests.game.service import PROTECTED_TOKEN, TOKEN, Service, connect
from tests.game.table import new_id

ENVELOPE = ["schema", "error", "events", "unsent", "state"]


@pytest.fixture(scope="module")
def shared(tmp_path_factory, drill):
    with Service(tmp_path_factory.mktemp("service"), drill) as service:
        service.post("/start", trial=1)
        yield service


def problem(response):
    assert list(response.json()) == ENVELOPE
    return response.status_code, response.json()["error"]["code"]


def test_reads_and_mutations_share_one_shape(shared):
    frame = shared.public.get("/state").json()["state"]["frame"]
    replies = [shared.public.get("/overall"), shared.post("/act", trial=1, frame=frame, keys="\r")]
    assert [(reply.status_code, list(reply.json())) for reply in replies] == [(200, ENVELOPE)] * 2


def test_each_port_takes_only_its_own_token(shared):
    for port, token, path in [
        (shared.port, PROTECTED_TOKEN, "/state"),
        (shared.protected_port, TOKEN, "/snapshot"),
        (shared.port, "x", "/overall"),
    ]:
        with connect(port, token) as client:
            assert problem(client.get(path)) == (401, "unauthorised")
    with connect(shared.protected_port, TOKEN) as client:
        assert problem(client.post("/finalise", json={"ending": "stopped"})) == (401, "unauthorised")
    with connect(shared.port, "x") as client:
        assert problem(client.post("/finish", json={})) == (401, "unauthorised")
    assert problem(shared.public.get("/snapshot")) == (404, "no_such_endpoint")


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"trial": "1"}, "trial"),
        ({"trial": 1.0}, "trial"),
        ({"frame": True}, "frame"),
        ({"frame": -1}, "frame"),
        ({"keys": ""}, "keys"),
        ({"keys": ["6"]}, "keys"),
        ({"keys": "6" * 1025}, "keys"),
        ({"extra": 1}, "extra"),
        ({"request_id": "A" + new_id()[1:]}, "request_id"),
        ({"request_id": new_id().replace("-", "")}, "request_id"),
        ({"request_id": new_id() + "\n"}, "request_id"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bodies_are_strict(shared, change, named):
    response = shared.post("/act", **{"trial": 1, "frame": 0, "keys": "6"} | change)
    assert problem(response) == (422, "invalid_request")
    assert response.json()["error"]["message"].startswith(named)


@pytest.mark.parametrize("body", [b"", b"{", b"\xff", b"[" * 5000, b'{"keys": "\\ud800"}'], ids=range(5))
def test_what_is_not_json_is_refused(shared, body):
    assert problem(shared.public.post("/act", content=body)) == (422, "invalid_request")


def test_a_large_request_is_refused_whether_in_its_body_or_its_headers(shared):
    assert problem(shared.public.post("/act", content=b" " * 3_000_000)) == (413, "too_large")
    assert problem(shared.public.post("/act", content=iter([b" " * 4000] * 9))) == (413, "too_large")
    assert problem(shared.public.get("/state", headers={"x": "y" * 20_000})) == (413, "too_large")
    assert shared.public.get("/state").status_code == 200


def test_the_longest_batch_fits_even_if_every_key_is_escaped(shared):
    assert problem(shared.post("/act", trial=9, frame=0, keys="😀" * 1024)) == (409, "stale_trial")


def test_no_public_reply_holds_a_secret(shared):
    journal = [json.loads(line) for line in (shared.directory / "journal.jsonl").read_text().splitlines()]
    secrets = [(shared.directory / "seed").read_text().strip(), PROTECTED_TOKEN, journal[3]["digests"][32:]]
    public = "".join(
        shared.public.get(path).text for path in ("/state", "/overall", "/healthz", "/openapi.json")
    )
    assert [secret for secret in secrets if secret in public] == []


def test_schemathesis_finds_no_server_error(tmp_path, drill):
    with Service(tmp_path / "state", drill) as service:
        service.post("/start", trial=1)
        for port, token in ((service.port, TOKEN), (service.protected_port, PROTECTED_TOKEN)):
            run = subprocess.run(
                [
                    *(
                        Path(sys.executable).with_name("schemathesis"),
                        "run",
                        f"http://127.0.0.1:{port}/openapi.json",
                    ),
                    *("-H", f"Authorization: Bearer {token}", "--checks", "not_a_server_error"),
                    *("--max-examples", "40", "--seed", "1", "--phases", "coverage,fuzzing"),
                ],
                cwd=tmp_path,
                capture_output=True,
                text=True,
            )
            assert run.returncode == 0, run.stdout
        assert service.process.poll() is None


def test_idle_and_dawdling_connections_are_dropped(open_table, drill, monkeypatch):
    monkeypatch.setattr(uvicorn_limits, "IDLE_SECONDS", 0.1)
    listener = serving.listen("http://127.0.0.1:0")
    with serving.serving(public_app(open_table(drill).session, TOKEN), listener):
        unfinished = f"POST /act HTTP/1.1\r\nAuthorization: Bearer {TOKEN}\r\nContent-Length: 9\r\n\r\n{{"
        for opening in ("", "GET /sta", unfinished):
            with socket.create_connection(listener.getsockname(), timeout=20) as connection:
                connection.sendall(opening.encode())
                with suppress(ConnectionResetError):
                    assert connection.recv(1) == b""


def test_a_flood_of_the_public_port_starves_neither_the_other_port_nor_the_deadline(tmp_path, drill):
    with Service(tmp_path / "state", drill, scored=2, game_seconds=1.5) as service, ExitStack() as flood:
        service.post("/start", trial=1)
        stop = threading.Event()

        def hammer():
            with connect(service.port, TOKEN) as client:
                while not stop.is_set():
                    with suppress(httpx.TransportError):
                        client.post(
                            "/act", json={"request_id": new_id(), "trial": 1, "frame": 7, "keys": "O" * 999}
                        )

        for thread in [threading.Thread(target=hammer) for _ in range(4)]:
            thread.start()
            flood.callback(thread.join)
        flood.callback(stop.set)
        for _ in range(300):
            with suppress(ConnectionResetError):
                flood.enter_context(socket.create_connection(("127.0.0.1", service.port)))

        while service.protected.get("/snapshot").json()["trials"][0]["status"] == "playing":
            assert service.protected.get("/healthz").status_code == 200
            time.sleep(0.05)
        assert (
            len(list(Path(f"/proc/{service.process.pid}/fd").iterdir())) < uvicorn_limits.MAX_CONNECTIONS + 50
        )
        flood.close()
        service.kill()
    snapshot = replay.verify(service.directory, drill)
    assert (snapshot.trials[0].status, snapshot.outages) == ("out_of_time", ())


def test_a_deadline_is_journaled_when_no_request_comes(tmp_path, drill):
    with Service(tmp_path / "state", drill, session_seconds=0.3) as service:
        while b"session_expired" not in (service.directory / "journal.jsonl").read_bytes():
            time.sleep(0.05)
        service.process.terminate()
        assert service.process.wait() == 0
    assert replay.verify(service.directory, drill).ending == "session_expired"

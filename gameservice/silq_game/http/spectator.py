"""The spectators' port: recent public frames, with no token and no effect on the session.

The game only appends to a `FrameBuffer`, and never waits for a reader. One thread serves one request at a
time and then sleeps, so spectators cannot take more than a twentieth of the service's time.
"""

import re
import socket
import threading
import time
from collections import deque
from contextlib import suppress
from itertools import islice

from silq_game.observe.public_frames import PublicFrame, RawFrame
from silq_game.rules.config import SessionConfig
from silq_game.rules.ledger import Ledger
from silq_game.rules.records import Record
from silq_game.rules.score import TrialStatus
from silq_game.strict import Strict

KEPT_FRAMES = 2048
FRAMES_PER_REPLY = 128
_MIN_REST_SECONDS = 0.02
_REST_PER_SECOND_OF_WORK = 19
_CLIENT_TIMEOUT_SECONDS = 1
_REQUEST = re.compile(rb"GET /frames(?:\?trial=(\d{1,9})&frame=(-?\d{1,9}))? HTTP/1\.[01]\r\n")


class View(Strict):
    session: str
    plan_sha256: str
    status: TrialStatus
    """The status of the latest game."""
    stills: list[PublicFrame]
    """The frames. Games of earlier releases send them under this name."""
    more: bool
    """Whether later frames are waiting."""


class FrameBuffer:
    def __init__(self, config: SessionConfig) -> None:
        self._config = config
        self._frames: deque[RawFrame] = deque(maxlen=KEPT_FRAMES)
        self._earlier_log = b""
        self._answered: tuple[tuple[int, int], TrialStatus] = (0, 0), "unstarted"

    def witness(self, record: Record, ledger: Ledger, _reply: bytes) -> None:
        if raw := RawFrame.of(record, ledger, self._earlier_log):
            self._frames.append(raw)
            self._earlier_log = ledger.last_log
        elif ledger.trials and not ledger.request:
            # A crash could still take back the keys of an open request.
            trial = ledger.trials[-1]
            self._answered = (trial.number, trial.keys), trial.status

    def view(self, after: tuple[int, int] | None) -> View:
        """Returns the kept frames after a trial and frame, or only the latest if `after` is None."""
        latest, status = self._answered
        start = after or (latest[0], latest[1] - 1)
        # A deque is copied in one step, so the game may append meanwhile.
        waiting = (each for each in self._frames.copy() if start < (each.trial, each.keys) <= latest)
        return View(
            session=self._config.name,
            plan_sha256=self._config.plan_sha256,
            status=status,
            stills=[raw.public() for raw in islice(waiting, FRAMES_PER_REPLY)],
            more=any(waiting),
        )


def serve_spectators(frames: FrameBuffer, listener: socket.socket) -> None:
    """Does not use uvicorn, which would parse a flood at full speed and slow the game down."""

    def serve_forever() -> None:
        while True:
            started = time.thread_time()
            with suppress(OSError), listener.accept()[0] as connection:
                connection.settimeout(_CLIENT_TIMEOUT_SECONDS)
                connection.sendall(_answer(frames, connection.recv(8192)))
            time.sleep(max(_MIN_REST_SECONDS, _REST_PER_SECOND_OF_WORK * (time.thread_time() - started)))

    threading.Thread(target=serve_forever, daemon=True).start()


def _answer(frames: FrameBuffer, request: bytes) -> bytes:
    status, body = b"404 Not Found", b'{"error":"this port serves only GET /frames[?trial=N&frame=N]"}'
    if asked := _REQUEST.match(request):
        after = (int(asked[1]), int(asked[2])) if asked[1] else None
        status, body = b"200 OK", frames.view(after).model_dump_json().encode()
    head = b"HTTP/1.1 %s\r\ncontent-type: application/json\r\ncontent-length: %d\r\nconnection: close\r\n\r\n"
    return head % (status, len(body)) + body

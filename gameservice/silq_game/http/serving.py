"""Runs ASGI applications and a session's clock, each in its own thread so that a flood starves no other."""

import signal
import socket
import threading
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Protocol
from urllib.parse import urlsplit

import uvicorn
from starlette.types import ASGIApp

from silq_game.errors import SilqError
from silq_game.http.uvicorn_limits import IDLE_SECONDS, BoundedHttp


class Ticking(Protocol):
    def tick(self) -> float:
        """Returns the seconds to wait before the next call."""


def listen(address: str) -> socket.socket:
    """An address is `http://HOST:PORT` or `unix:PATH`."""
    try:
        if address.startswith("unix:"):
            path = Path(address.removeprefix("unix:"))
            path.unlink(missing_ok=True)
            return socket.create_server(str(path), family=socket.AF_UNIX)
        parts = urlsplit(address)
        family = socket.AF_INET6 if ":" in (parts.hostname or "") else socket.AF_INET
        return socket.create_server((parts.hostname, parts.port), family=family)
    except OSError as error:
        raise SilqError(f"cannot listen on {address}: {error.strerror or error}") from None


@contextmanager
def keeping_time(session: Ticking) -> Iterator[Future[None]]:
    """Calls `tick` in a thread. The future ends early only if the session fails and needs a restart."""
    stop = threading.Event()

    def tick() -> None:
        while not stop.wait(session.tick()):
            pass

    with ThreadPoolExecutor(1) as pool:
        try:
            yield pool.submit(tick)
        finally:
            stop.set()


def wait_for_signal(clock: Future[None]) -> None:
    """Returns on SIGTERM or Ctrl-C, and raises if the session fails first."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        clock.result()


@contextmanager
def serving(app: ASGIApp, listener: socket.socket) -> Iterator[None]:
    """Serves `app` in a thread until the block ends, within the limits of `uvicorn_limits`."""
    config = uvicorn.Config(
        app,
        http=BoundedHttp,
        loop="uvloop",
        ws="none",
        lifespan="off",
        log_config=None,
        log_level="error",  # a player must not be able to fill the log
        access_log=False,
        proxy_headers=False,
        server_header=False,
        date_header=False,
        timeout_keep_alive=IDLE_SECONDS,
        timeout_graceful_shutdown=1,
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([listener],))
    thread.start()
    try:
        yield
    finally:
        server.should_exit = True
        thread.join()


def keep_canary(listener: socket.socket) -> None:
    """Accepts and drops connections, so that only a network policy can make this port unreachable."""

    def accept_forever() -> None:
        while True:
            with suppress(ConnectionError):
                listener.accept()[0].close()

    threading.Thread(target=accept_forever, daemon=True).start()

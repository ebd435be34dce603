"""A kept HTTP connection with next to no cost of its own, so that a timing is the server's."""

import socket
import subprocess
import sys
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pydantic_core import to_json

from tests.game.service import free_ports


class Wire:
    def __init__(self, port: int, token: str = "") -> None:
        self._socket = socket.create_connection(("127.0.0.1", port))
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._reader = self._socket.makefile("rb")
        self._headers = f"Host: bench\r\nAuthorization: Bearer {token}\r\nContent-Type: application/json\r\n"

    def post(self, path: str, body: bytes) -> bytes:
        head = f"POST {path} HTTP/1.1\r\n{self._headers}Content-Length: {len(body)}\r\n\r\n"
        self._socket.sendall(head.encode() + body)
        status, length = self._reader.readline(), 0
        while (line := self._reader.readline()).strip():
            if line.startswith(b"content-length:"):
                length = int(line[15:])
        reply = self._reader.read(length)
        if status.split()[1] != b"200":
            raise RuntimeError(f"{status!r} {reply[:300]!r}")
        return reply


def request(**fields: object) -> bytes:
    return to_json({"request_id": str(uuid.uuid4()), **fields})


def timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


@contextmanager
def empty_route(directory: Path) -> Iterator[Wire]:
    [port] = free_ports(1)
    with subprocess.Popen(
        [sys.executable, "-m", "bench.empty_route", str(port), directory / "log"]
    ) as server:
        try:
            while server.poll() is None:
                with suppress(ConnectionRefusedError):
                    wire = Wire(port)
                    break
                time.sleep(0.05)
            yield wire
        finally:
            server.kill()

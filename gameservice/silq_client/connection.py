"""One HTTP exchange with the game, on a bare socket: `http.client` would double each start-up."""

import json
import socket
import sys
import time

# A restarted game service replays its journal first, and its pod may have to be scheduled again.
PATIENCE_SECONDS = 600
_QUIET_SECONDS = 3
_REPLY_SECONDS = 180


class ClientError(Exception):
    """The message says what to do next."""


def exchange(address: str, token: str, path: str, body: bytes | None, patience: float) -> bytes:
    """Returns the reply's JSON. Retries are safe: reads change nothing, and the rest have a request ID."""
    head = (
        f"{'GET' if body is None else 'POST'} {path} HTTP/1.1\r\nHost: game\r\nConnection: close\r\n"
        f"Authorization: Bearer {token}\r\nContent-Type: application/json\r\n"
        f"Content-Length: {len(body or b'')}\r\n\r\n"
    )
    started, pause, told = time.monotonic(), 0.02, False
    while True:
        try:
            return _send(address, head.encode() + (body or b""))
        except OSError as error:
            waited = time.monotonic() - started
            if waited >= patience:
                raise ClientError(f"the game at {address} does not answer ({error})") from None
            if waited > _QUIET_SECONDS and not told:
                told = True
                print(f"silq: waiting for the game at {address} ({error})", file=sys.stderr)
        time.sleep(pause)
        pause = min(2 * pause, 1)


def _send(address: str, request: bytes) -> bytes:
    with _connect(address) as connection:
        connection.settimeout(_REPLY_SECONDS)
        connection.sendall(request)
        response = b"".join(iter(lambda: connection.recv(1 << 16), b""))
    head, _, body = response.partition(b"\r\n\r\n")
    if head[9:12] == b"503":
        raise ConnectionError("it is restarting")
    if f"content-length: {len(body)}".encode() not in head.split(b"\r\n"):
        raise ConnectionError("its reply was cut short")
    return body


def _connect(address: str) -> socket.socket:
    if address.startswith("unix:"):
        connection = socket.socket(socket.AF_UNIX)
        try:
            connection.connect(address.removeprefix("unix:"))
        except OSError:
            connection.close()
            raise
        return connection
    host, _, port = address.removeprefix("http://").rstrip("/").rpartition(":")
    if not (address.startswith("http://") and host and port.isdigit()):
        raise ClientError(f"SILQ_URL is {json.dumps(address)}, but should look like http://127.0.0.1:8080")
    # As bytes, the name needs no IDNA codec, which is slow to load.
    return socket.create_connection((host.strip("[]").encode(), int(port)), timeout=5)  # type: ignore[arg-type]

"""The shell server's routes. It keeps results, so that a runner can ask again after losing its connection."""

import asyncio
import contextlib
import hmac
import io
import json
import secrets
from http import HTTPStatus
from http.client import HTTPException, parse_headers

from silq_client.shell_server.processes import Processes
from silq_client.shell_server.wire import MAX_REQUEST_BYTES, Command
from silq_client.usage import measure

KEPT_RESULT_BYTES = 8 * 2**20
"""Results share the agent's memory. The newest is kept whatever its size."""


class ShellServer:
    def __init__(self, token: str, processes: Processes) -> None:
        self._authorization = f"Bearer {token}".encode()
        self._processes = processes
        self._boot = secrets.token_hex(16)
        self._receipts: dict[str, asyncio.Task[bytes] | None] = {}
        """Every command ID since the server started. The value is None once its result has been dropped."""
        self._kept: dict[str, int] = {}
        self._kept_bytes = 0

    async def handle_connection(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        """Answers one connection's HTTP requests until it closes or one is refused."""
        malformed = (asyncio.LimitOverrunError, HTTPException, ValueError, TypeError)
        with contextlib.closing(writer), contextlib.suppress(EOFError, OSError):
            status = HTTPStatus.OK
            while status == HTTPStatus.OK:
                try:
                    status, body = await self._answer(reader)
                except malformed:
                    status, body = HTTPStatus.BAD_REQUEST, b""
                head = f"HTTP/1.1 {status.value} {status.phrase}\r\nContent-Length: {len(body)}\r\n"
                head += "\r\n" if status == HTTPStatus.OK else "Connection: close\r\n\r\n"
                writer.write(head.encode() + body)
                await writer.drain()

    async def _answer(self, reader: asyncio.StreamReader) -> tuple[HTTPStatus, bytes]:
        head = io.BytesIO(await reader.readuntil(b"\r\n\r\n"))
        route, headers = head.readline().split()[:2], parse_headers(head)
        if route == [b"GET", b"/healthz"]:
            return HTTPStatus.OK, b"ok"
        if not hmac.compare_digest(str(headers["Authorization"]).encode(), self._authorization):
            return HTTPStatus.UNAUTHORIZED, b""
        if route == [b"GET", b"/boot"]:
            return HTTPStatus.OK, self._boot.encode()
        if route == [b"GET", b"/usage"]:
            return HTTPStatus.OK, json.dumps(measure()).encode()
        if route != [b"POST", b"/exec"]:
            return HTTPStatus.NOT_FOUND, b""
        if (length := int(headers["Content-Length"])) > MAX_REQUEST_BYTES:
            return HTTPStatus.REQUEST_ENTITY_TOO_LARGE, b""
        return await self._execute(Command.decode(await reader.readexactly(length)))

    async def _execute(self, command: Command) -> tuple[HTTPStatus, bytes]:
        if command.boot != self._boot:
            return HTTPStatus.CONFLICT, b""
        if command.id not in self._receipts:
            self._receipts[command.id] = asyncio.create_task(self._run(command))
        receipt = self._receipts[command.id]
        return (HTTPStatus.OK, await receipt) if receipt else (HTTPStatus.GONE, b"")

    async def _run(self, command: Command) -> bytes:
        result = (await self._processes.run(command)).encode()
        while self._kept and self._kept_bytes + len(result) > KEPT_RESULT_BYTES:
            oldest = next(iter(self._kept))
            self._kept_bytes -= self._kept.pop(oldest)
            self._receipts[oldest] = None
        self._kept[command.id] = len(result)
        self._kept_bytes += len(result)
        return result

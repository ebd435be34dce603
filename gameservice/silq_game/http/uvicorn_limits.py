"""Limits that uvicorn lacks: on open connections, on a request's size, and on the time to send one.

This is the only module that uses uvicorn's private names. tests/game/test_uvicorn.py fails if they change.
"""

import asyncio
from http import HTTPStatus

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from silq_game.answer import Answer
from silq_game.http.port import problem

MAX_CONNECTIONS = 64
MAX_REQUEST_BYTES = 16 * 1024
IDLE_SECONDS = 30


class BoundedHttp(HttpToolsProtocol):
    _received = 0
    _refused = False
    _idle: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._restart_idle_timer()
        if len(self.connections) > MAX_CONNECTIONS:
            transport.abort()

    def connection_lost(self, exc: Exception | None) -> None:
        if self._idle:
            self._idle.cancel()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        self._received += len(data)
        if self._received > MAX_REQUEST_BYTES:
            self._refuse(
                problem(413, "too_large", f"a request may have {MAX_REQUEST_BYTES} bytes, headers included")
            )
        elif not self._refused:
            super().data_received(data)

    def on_response_complete(self) -> None:
        self._received = 0
        self._restart_idle_timer()
        super().on_response_complete()

    def send_400_response(self, msg: str) -> None:
        self._refuse(problem(400, "invalid_request", msg))

    def _refuse(self, answer: Answer) -> None:
        """Answers, then discards what else arrives: closing on unread data would lose the answer."""
        if self._refused:
            return
        self._refused = True
        if self.cycle:
            self.cycle.disconnected = True
        self.flow.resume_reading()
        head = (
            f"HTTP/1.1 {answer.status} {HTTPStatus(answer.status).phrase}\r\n"
            "content-type: application/json\r\n"
            f"content-length: {len(answer.body)}\r\nconnection: close\r\n\r\n"
        )
        self.transport.write(head.encode() + answer.body)
        self.transport.write_eof()

    def _restart_idle_timer(self) -> None:
        if self._idle:
            self._idle.cancel()
        self._idle = self.loop.call_later(IDLE_SECONDS, self._drop_if_idle)

    def _drop_if_idle(self) -> None:
        cycle = self.cycle
        answering = cycle and not cycle.more_body and not cycle.response_complete
        if answering and not self._refused and not self.flow.write_paused:
            self._restart_idle_timer()
        else:
            self.transport.abort()

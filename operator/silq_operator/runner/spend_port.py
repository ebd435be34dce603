"""Tells the operator of spend and of a call that waits. It reads the logbook, so restarts change nothing."""

import hmac
import threading
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import TCPServer
from urllib.parse import urlsplit

from silq_operator.evidence.meter import LogbookMeter


class _Server(TCPServer):
    allow_reuse_address = True

    def handle_error(self, request: object, client_address: object) -> None:
        """The operator asks again. The end of the runner's log is kept for why the runner failed."""


def serve(address: str, token: str, follower: LogbookMeter) -> TCPServer:
    """In a thread that ends with the process, one request at a time."""

    class Handler(BaseHTTPRequestHandler):
        timeout = 5

        def do_GET(self) -> None:
            if not hmac.compare_digest(self.headers.get("Authorization", "").encode(), bearer):
                self.send_error(HTTPStatus.UNAUTHORIZED)
            elif self.path == "/meter":
                self.send_response(HTTPStatus.OK)
                self.send_header("Content-Type", "application/json")
                self.end_headers()
                self.wfile.write(follower.read().reading.model_dump_json().encode())
            else:
                self.send_error(HTTPStatus.NOT_FOUND)

        def log_message(self, format: str, *args: object) -> None:
            pass

    bearer, parts = f"Bearer {token}".encode(), urlsplit(address)
    server = _Server((parts.hostname or "", parts.port or 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server

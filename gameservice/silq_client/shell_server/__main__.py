"""`python -m silq_client.shell_server`, made to be PID 1 of the agent's container."""

import argparse
import asyncio
import os
import signal
import socket
import sys
from typing import Any
from urllib.parse import urlsplit

from silq_client.shell_server.processes import Processes, hide_from_commands
from silq_client.shell_server.server import ShellServer


def on_loop_error(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """Exits when out of memory, which the agent can cause by lowering this process's limit.

    The server might otherwise pass health checks and answer no command, and so never be restarted.
    """
    if isinstance(context.get("exception"), MemoryError):
        os._exit(1)
    loop.default_exception_handler(context)


async def serve(address: str, token: str, processes: int) -> None:
    asyncio.get_running_loop().set_exception_handler(on_loop_error)
    handle_connection = ShellServer(token, Processes(processes)).handle_connection
    scheme, _, place = address.partition(":")
    if scheme == "fd":
        server = await asyncio.start_server(handle_connection, sock=socket.socket(fileno=int(place)))
    elif scheme == "unix":
        server = await asyncio.start_unix_server(handle_connection, place)
    else:
        url = urlsplit(address)
        server = await asyncio.start_server(handle_connection, url.hostname, url.port)
    await server.serve_forever()


def hand_over(descriptor: int) -> None:
    """Lets a supervisor outside the sandbox fill its file system, and later save it."""
    with socket.socket(fileno=descriptor) as supervisor:
        root = os.open("/", os.O_DIRECTORY)
        socket.send_fds(supervisor, [b"/"], [root])
        os.close(root)
        if not supervisor.recv(1):
            sys.exit("the supervisor is gone")


def main() -> None:
    parser = argparse.ArgumentParser(description="Run an agent's commands. The token is SILQ_SHELL_TOKEN.")
    parser.add_argument("--listen", required=True, metavar="http://HOST:PORT|unix:PATH|fd:N")
    parser.add_argument("--workspace", required=True, metavar="DIR")
    parser.add_argument("--processes", required=True, type=int, help="the user's process limit; 0 for none")
    parser.add_argument("--handover", type=int, metavar="FD", help="a socket to send / to before serving")
    options = parser.parse_args()
    if not (token := os.environ.pop("SILQ_SHELL_TOKEN", "")):
        parser.error("SILQ_SHELL_TOKEN is not set")
    hide_from_commands()
    # From inside its namespace PID 1 receives only the signals that it handles, and Python handles this one.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if options.handover:
        hand_over(options.handover)
    os.chdir(options.workspace)
    asyncio.run(serve(options.listen, token, options.processes))


main()

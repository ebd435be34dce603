"""`python -m silq_client.shell_server`, made to be PID 1 of the agent's container."""

import argparse
import asyncio
import os
import signal
import socket
from urllib.parse import urlsplit

from silq_client.shell_server.processes import Processes, hide_from_commands
from silq_client.shell_server.server import ShellServer


async def serve(address: str, token: str, processes: int) -> None:
    converse = ShellServer(token, Processes(processes)).converse
    scheme, _, place = address.partition(":")
    if scheme == "fd":
        server = await asyncio.start_server(converse, sock=socket.socket(fileno=int(place)))
    elif scheme == "unix":
        server = await asyncio.start_unix_server(converse, place)
    else:
        url = urlsplit(address)
        server = await asyncio.start_server(converse, url.hostname, url.port)
    await server.serve_forever()


def main() -> None:
    parser = argparse.ArgumentParser(description="Run an agent's commands. The token is SILQ_SHELL_TOKEN.")
    parser.add_argument("--listen", required=True, metavar="http://HOST:PORT|unix:PATH|fd:N")
    parser.add_argument("--workspace", required=True, metavar="DIR")
    parser.add_argument("--processes", required=True, type=int, help="the user's process limit; 0 for none")
    options = parser.parse_args()
    if not (token := os.environ.pop("SILQ_SHELL_TOKEN", "")):
        parser.error("SILQ_SHELL_TOKEN is not set")
    hide_from_commands()
    # From inside its namespace PID 1 receives only the signals that it handles, and Python handles this one.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.chdir(options.workspace)
    asyncio.run(serve(options.listen, token, options.processes))


main()

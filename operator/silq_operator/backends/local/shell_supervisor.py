"""Runs the agent's sandbox once, holds it to its limits, and keeps its files. The worker starts it again.

The sandbox's files are in a tmpfs, whose size the kernel enforces for any user. This process fills it from
the session's directory at the start, and copies it back regularly and at the end. It gets SIGTERM when the
worker dies, and outlives the worker for as long as that last copy takes.
"""

import asyncio
import fcntl
import json
import os
import resource
import signal
import socket
import sys
import time
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from silq_game.durable import write_atomically
from silq_game.errors import SilqError
from silq_operator.backends.local.children import until_silent
from silq_operator.backends.local.memory import Held, MachineMeter, SandboxMeter
from silq_operator.backends.local.workspace import Workspace

SAMPLE_SECONDS = 0.1
SAVE_SECONDS = 10
"""The least time between saves. A large workspace waits ten times as long as its last save took."""
SILENCE_SECONDS = 30
LOGGED_BYTES = 16 * 1024
"""The log is beside the evidence, and the agent can make the shell server write errors without end."""


@dataclass(frozen=True)
class SandboxSettings:
    argv: list[str]
    environment: dict[str, str]
    listener: int
    socket: str
    session: str
    peak_memory_file: str
    memory: int
    workspace: int
    processes: int

    def as_environment(self) -> dict[str, str]:
        """Not as arguments, which every user can read, since the settings include tokens."""
        return {"SILQ_SANDBOX": json.dumps(asdict(self))}


class SandboxSupervisor:
    def __init__(self, settings: SandboxSettings, root: int, session: int) -> None:
        self._settings = settings
        self._workspace = Workspace(root, session, settings.workspace)
        self._meter = SandboxMeter(root, settings.memory)
        self._peak = 0

    async def supervise(self, sandbox: asyncio.subprocess.Process, handover: socket.socket) -> None:
        if self._meter.measure().memory > self._settings.memory:
            raise SilqError("agent.memory is too small for the shell server itself")
        self._workspace.restore()
        stopped = asyncio.Event()
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stopped.set)
        handover.send(b"go")
        saving = asyncio.create_task(self._keep_saving(stopped))
        silence = until_silent(self._settings.socket, SILENCE_SECONDS)
        ends = [
            *map(asyncio.create_task, (sandbox.wait(), stopped.wait(), silence, self._until_over_limit()))
        ]
        # If one of them fails, asyncio logs why, and the shell restarts like any other time.
        await asyncio.wait(ends, return_when=asyncio.FIRST_COMPLETED)
        for end in ends:
            if not end.done():
                end.cancel()
        with suppress(ProcessLookupError):
            sandbox.kill()
        await sandbox.wait()
        stopped.set()
        await asyncio.wait([saving])
        self._save(final=True)

    async def _until_over_limit(self) -> None:
        machine = MachineMeter()
        while True:
            held = self._meter.measure()
            self._peak = max(self._peak, held.memory)
            if excess := self._excess(held, machine):
                _log(f"restarting the shell: {excess}")
                return
            await asyncio.sleep(SAMPLE_SECONDS)

    def _excess(self, held: Held, machine: MachineMeter) -> str | None:
        limits = self._settings
        if held.memory > limits.memory:
            return f"it holds {held.memory} bytes, and agent.memory is {limits.memory}"
        # Twice the limits, so that a shell that is merely full keeps running.
        if held.threads > 2 * limits.processes:  # the kernel does not limit root
            return f"it has {held.threads} processes and threads, and agent.processes is {limits.processes}"
        if held.files > 2 * self._workspace.max_files:
            return f"it has {held.files} files, and agent.workspace allows {self._workspace.max_files}"
        if machine.endangered_by(limits.memory):
            return "the machine is nearly out of memory"
        return None

    async def _keep_saving(self, stopped: asyncio.Event) -> None:
        took = 0.0
        while True:
            with suppress(TimeoutError):
                await asyncio.wait_for(stopped.wait(), max(SAVE_SECONDS, 10 * took))
                return
            started = time.monotonic()
            await asyncio.to_thread(self._save, final=False)
            took = time.monotonic() - started

    def _save(self, *, final: bool) -> None:
        record = Path(self._settings.peak_memory_file)
        try:
            self._workspace.save(final=final)
            if self._peak > (int(record.read_text()) if record.exists() else 0):
                write_atomically(record, str(self._peak).encode())
        except OSError as error:
            _log(f"the workspace was not saved: {error}")


def _log(message: str) -> None:
    with suppress(OSError):
        os.write(sys.stderr.fileno(), f"{time.strftime('%F %T')} {message}\n".encode())


async def log_start_of(output: asyncio.StreamReader) -> None:
    room = LOGGED_BYTES
    while chunk := await output.read(LOGGED_BYTES):
        with suppress(OSError):
            os.write(sys.stderr.fileno(), chunk[:room])
        room = max(0, room - len(chunk))


async def run(settings: SandboxSettings) -> int:
    """Returns 1 only if the sandbox fails before any command can run, which cannot be the agent's doing."""
    session = os.open(settings.session, os.O_DIRECTORY)
    # A killed worker's supervisor may still be saving.
    fcntl.flock(os.open("workspace.lock", os.O_CREAT | os.O_RDWR, 0o600, dir_fd=session), fcntl.LOCK_EX)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # many systems store core dumps outside the sandbox
    ours, theirs = socket.socketpair()
    with theirs:
        sandbox = await asyncio.create_subprocess_exec(
            *[*settings.argv, "--handover", str(theirs.fileno())],
            env=settings.environment,
            stdin=asyncio.subprocess.DEVNULL,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT,
            pass_fds=[settings.listener, theirs.fileno()],
        )
    assert sandbox.stdout
    logging = asyncio.create_task(log_start_of(sandbox.stdout))
    if roots := socket.recv_fds(ours, 1, 1)[1]:
        await SandboxSupervisor(settings, roots[0], session).supervise(sandbox, ours)
    await logging
    return 0 if roots else 1


if __name__ == "__main__":
    try:
        sys.exit(asyncio.run(run(SandboxSettings(**json.loads(os.environ["SILQ_SANDBOX"])))))
    except SilqError as error:
        sys.exit(str(error))

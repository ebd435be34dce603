"""Starts commands under the agent's limits, collects their output, and reaps every child.

The server has one thread. That makes it safe to run Python between fork and exec, and means that a child
is always registered before its exit is handled.
"""

import asyncio
import contextlib
import ctypes
import errno
import fcntl
import os
import resource
import signal
import subprocess

from silq_client.memory_file import memory_file
from silq_client.shell_server.wire import Command, CommandResult

_PR_SET_DUMPABLE = 4
_prctl = ctypes.CDLL(None).prctl


def hide_from_commands() -> None:
    """Stops processes of the same user from reading this one's environment or writing to its memory."""
    _prctl(_PR_SET_DUMPABLE, 0, 0, 0, 0)


class Processes:
    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._exits: dict[int, asyncio.Future[int]] = {}
        asyncio.get_running_loop().add_signal_handler(signal.SIGCHLD, self._reap)

    async def run(self, command: Command) -> CommandResult:
        """Returns when the command itself ends; what it left in the background runs on."""
        try:
            with contextlib.ExitStack() as child_ends:
                stdout, stderr = (_Capture(command, child_ends) for _ in range(2))
                stdin = child_ends.enter_context(open(memory_file("stdin"), "w+b"))
                stdin.write(command.stdin)
                stdin.seek(0)
                child = subprocess.Popen(
                    command.argv,
                    stdin=stdin,
                    stdout=stdout.write_end,
                    stderr=stderr.write_end,
                    cwd=command.cwd,
                    env=os.environ | command.env,
                    start_new_session=True,
                    preexec_fn=self._confine,
                )
        except (OSError, ValueError, subprocess.SubprocessError) as error:
            number = getattr(error, "errno", None) or errno.EINVAL
            return CommandResult(status=127, errno=number, stderr=str(error).encode(errors="replace"))

        exited = self._exits[child.pid] = asyncio.get_running_loop().create_future()
        in_time, _ = await asyncio.wait([exited], timeout=command.timeout)
        if not in_time:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGKILL)
        code = child.returncode = await exited
        return CommandResult(
            status=code if code >= 0 else 128 - code,
            timed_out=not in_time,
            stdout=stdout.take(),
            stderr=stderr.take(),
            stdout_dropped=stdout.dropped,
            stderr_dropped=stderr.dropped,
        )

    def _confine(self) -> None:
        # Only commands are limited, so the server can still start the one that clears a full process table.
        if self._limit:
            resource.setrlimit(resource.RLIMIT_NPROC, (self._limit, self._limit))
        # When memory runs out, commands are killed first. Only a dumpable process can set its score.
        _prctl(_PR_SET_DUMPABLE, 1, 0, 0, 0)
        with open("/proc/self/oom_score_adj", "wb", buffering=0) as score:
            score.write(b"1000")

    def _reap(self) -> None:
        """As PID 1 the server inherits every orphan, and a zombie counts against the process limit."""
        with contextlib.suppress(ChildProcessError):
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if exited := self._exits.pop(ended[0], None):
                    exited.set_result(os.waitstatus_to_exitcode(ended[1]))


class _Capture:
    """The first and last bytes written to a pipe. It is drained for as long as any process holds it open."""

    def __init__(self, command: Command, child_ends: contextlib.ExitStack) -> None:
        self._keep_start, self._keep_end = command.keep_start, command.keep_end
        self._start, self._end = bytearray(), bytearray()
        self.dropped = 0
        self._read_end, self.write_end = os.pipe()
        self._open = True
        child_ends.callback(os.close, self.write_end)
        os.set_blocking(self._read_end, False)
        asyncio.get_running_loop().add_reader(self._read_end, self._read)

    def take(self) -> bytes:
        if self._open:
            self._read()
        kept = bytes(self._start + self._end)
        self._start, self._end, self._keep_start, self._keep_end = bytearray(), bytearray(), 0, 0
        return kept

    def _read(self) -> None:
        try:
            chunk = os.read(self._read_end, fcntl.fcntl(self._read_end, fcntl.F_GETPIPE_SZ))
        except BlockingIOError:
            return
        room = self._keep_start - len(self._start)
        self._start += chunk[:room]
        self._end += chunk[room:]
        excess = max(0, len(self._end) - self._keep_end)
        del self._end[:excess]
        self.dropped += excess
        if not chunk:
            self._open = False
            asyncio.get_running_loop().remove_reader(self._read_end)
            os.close(self._read_end)

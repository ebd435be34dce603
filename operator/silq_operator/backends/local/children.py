"""A worker's processes, restarted as a kubelet would restart their pods."""

import asyncio
import contextlib
import ctypes
import os
import signal
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import httpx

from silq_game.errors import SilqError

MAX_FAILURES = 5
"""The worker gives up on a process that fails this many times in a row, each time soon after starting."""
SOON_SECONDS = 60
RESTART_SECONDS = 0.1
PERMANENT_FAULT = 2

_PR_SET_PDEATHSIG = 1
_prctl = ctypes.CDLL(None).prctl


@dataclass(frozen=True)
class Child:
    argv: Sequence[str]
    environment: Mapping[str, str]
    output: Path
    descriptors: Sequence[int] = ()
    wedged: Callable[[], Awaitable[object]] = asyncio.Future
    """Returns once the process should be killed and started again."""
    stop_signal: signal.Signals = signal.SIGKILL
    """What the process gets when it is no longer wanted, and when the worker dies."""

    async def keep_running(self) -> None:
        while True:
            await self.run_to_success()

    async def run_to_success(self) -> None:
        failures = 0
        while True:
            started = time.monotonic()
            if (status := await self._run()) == 0:
                return
            failed = 0 < status < 128 and time.monotonic() - started < SOON_SECONDS
            failures = failures + 1 if failed else 0
            if status == PERMANENT_FAULT or failures == MAX_FAILURES:
                last_words = self.output.read_text(errors="replace").strip().rpartition("\n")[2]
                raise SilqError(f"{last_words} (see {self.output})")
            await asyncio.sleep(RESTART_SECONDS)

    async def _run(self) -> int:
        worker = os.getpid()

        def die_with_worker() -> None:
            """Ensures that nothing is spending once the worker's lock is free."""
            _prctl(_PR_SET_PDEATHSIG, self.stop_signal, 0, 0, 0)
            if os.getppid() != worker:
                os._exit(1)

        with self.output.open("ab") as output:
            process = await asyncio.create_subprocess_exec(
                *self.argv,
                env=self.environment,
                stdout=output,
                stderr=output,
                pass_fds=self.descriptors,
                preexec_fn=die_with_worker,
                process_group=0,
            )
        watches = [asyncio.ensure_future(process.wait()), asyncio.ensure_future(self.wedged())]
        try:
            await asyncio.wait(watches, return_when=asyncio.FIRST_COMPLETED)
        finally:
            watches[1].cancel()
            if process.returncode is None:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(process.pid, self.stop_signal)
            status = await process.wait()
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)  # a bubblewrap killed as it starts leaves its child
        return status


async def until_silent(socket: str, patience: float) -> None:
    """A liveness probe: returns when `/healthz` gives no answer within `patience` seconds."""
    transport = httpx.AsyncHTTPTransport(uds=socket, verify=False)
    async with httpx.AsyncClient(
        transport=transport, headers={"Connection": "close"}, timeout=patience
    ) as http:
        with contextlib.suppress(httpx.TransportError):
            while True:
                await asyncio.sleep(patience / 10)
                await http.get("http://child/healthz")

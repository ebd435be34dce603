"""Memory, journal size and latency as a session grows. The worst case for all three: one key a request."""

import argparse
import random
import statistics
import tempfile
import time
from pathlib import Path
from typing import Any

import psutil
from pydantic_core import from_json

from bench.wire import Wire, request
from silq_game.config import MAX_GAMES, MAX_KEYS_PER_GAME
from silq_game.engine.installation import open_engine
from tests.game.service import TOKEN, Service

WINDOW = 20_000


def choose_key(state: dict[str, Any], chance: random.Random, may_walk: bool) -> str:
    """Wanders while it is safe, and otherwise browses menus, so that a hundred games last the distance."""
    kind = state["prompt"]["kind"]
    if kind != "command":
        return "\r" if kind == "creation" else "\x1b"
    safe = not state["creatures"] and state["player"]["health"] == state["player"]["max_health"]
    return chance.choice("12346789" if safe or may_walk else "ieMl@[")


def peak_megabytes(pid: int) -> float:
    """The service's peak, and what its game's processes hold now."""
    status = Path(f"/proc/{pid}/status").read_text()
    peak = int(status.split("VmHWM:")[1].split()[0]) * 1024
    return (peak + sum(child.memory_full_info().pss for child in psutil.Process(pid).children(True))) / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keys", type=int, default=100_000)
    total = parser.parse_args().keys
    terms = {
        "scored": MAX_GAMES,
        "keys_per_game": MAX_KEYS_PER_GAME,
        "game_seconds": 1e6,
        "session_seconds": 1e6,
    }
    chance, seconds, share = random.Random(1), [], total // (MAX_GAMES // 2)
    with (
        tempfile.TemporaryDirectory() as scratch,
        Service(Path(scratch), open_engine(None), **terms) as service,
    ):
        wire, state = Wire(service.port, TOKEN), {"trial": 0, "status": "ended"}
        print("keys       peak MB  journal B/key  median ms  p99 ms")
        while len(seconds) < total:
            if state["status"] != "playing":
                state = from_json(wire.post("/start", request(trial=state["trial"] + 1)))["state"]
            key = choose_key(state, chance, may_walk=state["frame"] > share)
            body = request(trial=state["trial"], frame=state["frame"], keys=key)
            started = time.perf_counter()
            reply = wire.post("/act", body)
            seconds.append(time.perf_counter() - started)
            state = from_json(reply)["state"]
            if len(seconds) in (WINDOW, 100_000, total // 2, total):
                size = (service.directory / "journal.jsonl").stat().st_size / len(seconds)
                cuts = statistics.quantiles(seconds[-WINDOW:], n=100)
                memory = peak_megabytes(service.process.pid)
                print(
                    f"{len(seconds):<11,}{memory:<9.0f}{size:<15.0f}"
                    f"{cuts[49] * 1e3:<11.2f}{cuts[98] * 1e3:.2f}",
                    flush=True,
                )
        service.kill()
        started = time.perf_counter()
        service.start()
        elapsed = time.perf_counter() - started
        print(
            f"recovered {state['trial']} games in {elapsed:.1f} s, "
            f"peak {peak_megabytes(service.process.pid):.0f} MB"
        )


if __name__ == "__main__":
    main()

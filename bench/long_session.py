"""Memory, journal size and latency as a session grows. The worst case for all three: one key a request."""

import argparse
import random
import statistics
import tempfile
import time
from collections import deque
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import psutil
from pydantic_core import from_json

from bench.wire import Wire, empty_route, request, timed
from silq_game.engine.installation import open_engine
from silq_game.rules.config import MAX_GAMES, MAX_KEYS_PER_GAME
from tests.game.service import TOKEN, Service

WINDOW = 10_000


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


def play(service: Service, per_game: int) -> Iterator[float]:
    """The seconds that each key takes."""
    wire, chance = Wire(service.port, TOKEN), random.Random(1)
    state: dict[str, Any] = {"trial": 0, "status": "ended"}
    while True:
        if state["status"] != "playing":
            state = from_json(wire.post("/start", request(trial=state["trial"] + 1)))["state"]
        key = choose_key(state, chance, may_walk=state["frame"] > per_game)
        body = request(trial=state["trial"], frame=state["frame"], keys=key)
        started = time.perf_counter()
        reply = wire.post("/act", body)
        yield time.perf_counter() - started
        state = from_json(reply)["state"]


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
    with (
        tempfile.TemporaryDirectory() as scratch,
        Service(Path(scratch, "state"), open_engine(None), **terms) as service,
        empty_route(Path(scratch)) as empty,
    ):
        print("keys       peak MB  journal B/key  median ms  p99 ms  x empty route")
        keys, played = play(service, per_game=total // (MAX_GAMES // 2)), 0
        for mark in sorted({WINDOW, min(total, 100_000), total // 2, total}):
            deque(islice(keys, mark - WINDOW - played), maxlen=0)
            # Taking turns with the floor keeps a change in the machine's load out of the last column.
            ours, floor = zip(
                *((each, timed(lambda: empty.post("/act", request()))) for each in islice(keys, WINDOW)),
                strict=True,
            )
            played, cuts = mark, statistics.quantiles(ours, n=100)
            size = (service.directory / "journal.jsonl").stat().st_size / played
            print(
                f"{played:<11,}{peak_megabytes(service.process.pid):<9.0f}{size:<15.0f}"
                f"{cuts[49] * 1e3:<11.2f}{cuts[98] * 1e3:<8.2f}{cuts[49] / statistics.median(floor):.1f}",
                flush=True,
            )
        service.kill()
        print(f"recovery: {timed(service.start):.1f} s, peak {peak_megabytes(service.process.pid):.0f} MB")


if __name__ == "__main__":
    main()

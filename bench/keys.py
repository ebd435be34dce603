"""The explorer's keys through the service and through replay, each beside its floor or peer."""

import os
import shutil
import statistics
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import pexpect
import pyte

from bench.wire import Wire, empty_route, request, timed
from silq_game import replay, seeds
from silq_game.engine.installation import Installation, open_engine
from tests.game.forgery import records_of
from tests.game.service import TOKEN, Service
from tests.game.table import SECRET, Table, explore

GAMES, BATCH, ROUNDS = 12, 100, 5
QUIET_SECONDS = 0.005


def record_games(silq: Installation, directory: Path) -> list[str]:
    table = Table(directory, silq, scored=GAMES, keys_per_game=1000)
    for _ in range(GAMES):
        table.start()
        for _ in explore(table):
            pass
    table.session.close()
    games: list[str] = []
    for record in records_of(table.journal):
        if record["type"] == "trial_started":
            games.append("")
        elif record["type"] == "key":
            games[-1] += record["key"]
    return games


def bodies(service: Service, games: list[str], size: int) -> Iterator[bytes]:
    for trial, keys in enumerate(games, 1):
        service.post("/start", trial=trial)
        for frame in range(0, len(keys), size):
            yield request(trial=trial, frame=frame, keys=keys[frame : frame + size])
        service.post("/finish", trial=trial, frame=len(keys))


def single_keys(silq: Installation, games: list[str], scratch: Path) -> None:
    ours, floor = [], []
    with Service(scratch / "single", silq, scored=GAMES) as service, empty_route(scratch) as empty:
        wire = Wire(service.port, TOKEN)
        for body in bodies(service, games, 1):
            ours.append(timed(lambda body=body: wire.post("/act", body)))
            floor.append(timed(lambda body=body: empty.post("/act", body)))
    key, route = statistics.median(ours) * 1e3, statistics.median(floor) * 1e3
    print(
        f"one durable key: {key:.2f} ms; empty route with one fdatasync: {route:.2f} ms; {key / route:.1f}x"
    )


def terminal_keys_per_second(silq: Installation, keys: str, scratch: Path) -> float:
    """The stock game under pexpect and pyte, taking a frame as whole once the output has been quiet."""
    home = shutil.copytree(silq.root, scratch / "stock")
    for name in ("apex", "data", "save", "user"):
        (home / "lib" / name).mkdir()
    environment = {"TERM": "linux", "LD_LIBRARY_PATH": "libraries"}
    game = pexpect.spawn(
        f"{home}/sil", ["-mgcu", "-n", "--", "-b"], cwd=home, env=environment, dimensions=(27, 80)
    )
    game.delaybeforesend = game.delayafterread = None
    screen = pyte.Screen(80, 27)
    stream = pyte.ByteStream(screen)

    def press(key: str, quiet: float) -> list[str]:
        game.send(key)
        with suppress(pexpect.TIMEOUT):
            while True:
                stream.feed(game.read_nonblocking(1 << 16, quiet))
        return screen.display

    for key in ["", *"\r" * 9]:
        press(key, 0.2)
    seconds = timed(lambda: [press(key, QUIET_SECONDS) for key in keys])
    game.close(force=True)
    return len(keys) / seconds


def batches(silq: Installation, games: list[str], scratch: Path) -> None:
    with Service(scratch / "batches", silq, scored=GAMES) as service:
        wire = Wire(service.port, TOKEN)
        seconds = sum(
            timed(lambda body=body: wire.post("/act", body)) for body in bodies(service, games, BATCH)
        )
    ours, peer = sum(map(len, games)) / seconds, terminal_keys_per_second(silq, "46" * 100, scratch)
    print(
        f"durable keys in batches of {BATCH}: {ours:,.0f}/s; "
        f"pexpect and pyte: {peer:,.0f}/s; {ours / peer:.0f}x"
    )


def replays(silq: Installation, games: list[str], scratch: Path) -> None:
    def engine_alone() -> None:
        for index, keys in enumerate(games, 1):
            with silq.start(seeds.trial_seed(SECRET, "scored", index)) as engine:
                engine._send(b"K" + keys.encode())  # its frames are read and dropped
                for _ in keys:
                    engine._receive(ord("F"))

    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    work = {
        "the engine alone": engine_alone,
        f"verified, batches of {BATCH}": lambda: replay.verify(scratch / "batches", silq),
        "verified, the explorer's requests": lambda: replay.verify(scratch / "explorer", silq),
        "verified, one key a request": lambda: replay.verify(scratch / "single", silq),
    }
    rounds = [{name: timed(run) for name, run in work.items()} for _ in range(ROUNDS)]
    rates = {name: sum(map(len, games)) / statistics.median(each[name] for each in rounds) for name in work}
    for name, rate in rates.items():
        print(f"replay on one core, {name}: {rate:,.0f} keys/s; {rate / rates['the engine alone']:.0%}")


def main() -> None:
    silq = open_engine(None)
    with tempfile.TemporaryDirectory() as name:
        games = record_games(silq, Path(name, "explorer"))
        print(f"{sum(map(len, games))} keys in {GAMES} games")
        for measure in (single_keys, batches, replays):
            measure(silq, games, Path(name))


if __name__ == "__main__":
    main()

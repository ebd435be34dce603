"""Stock Sil-Q under pexpect and pyte, taking a frame as whole once the output has been quiet."""

import shutil
from contextlib import suppress
from pathlib import Path

import pexpect
import pyte

from bench.wire import timed
from silq_game.engine.installation import Installation

QUIET_SECONDS = 0.005


def keys_per_second(silq: Installation, keys: str, scratch: Path) -> float:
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

"""A long replay of real Sil-Q: its size, and the time to open it from disk and to seek in it."""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from silq_game.engine.installation import open_engine
from silq_game.observe.public_frames import PublicFrame, RawFrame
from silq_game.rules.ledger import Ledger
from silq_game.rules.records import Record
from silq_game.session import replay
from silq_operator.evidence.recording import Recorder
from silq_operator.site.publish import publish
from tests.game.table import Table, explore
from tests.site.browser import at_frame, launch
from tests.site.examples import game, planned, report, session

GAMES = 6
_SEEK = """async frames => {
    const times = [];
    for (let index = 1; index <= 200; index++) {
        const started = performance.now();
        await show(Math.floor(frames * (index * 0.618034 % 1)));
        document.body.offsetHeight;  // lays the page out
        times.push(performance.now() - started);
        await new Promise(requestAnimationFrame);
    }
    return times;
}"""


def explorer_games(state: Path) -> list[PublicFrame]:
    table, stills = Table(state, open_engine(None), scored=GAMES), []
    for _ in range(GAMES):
        table.start()
        for _ in explore(table, 1000):
            pass
        table.finish()
    table.session.close()

    def witness(record: Record, ledger: Ledger, _reply: bytes) -> None:
        if moment := RawFrame.of(record, ledger, b""):
            stills.append(moment.public())

    replay.verify(state, table.installation, witness)
    return stills


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--frames", type=int, default=100_000)
    frames = parser.parse_args().frames
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        root = Path(scratch)
        # No baseline lives that long, so its games are laid end to end. Chunks share nothing, so this
        # compresses no better for repeating.
        stills, recorder = explorer_games(root / "state"), Recorder(root)
        for frame in range(frames):
            recorder.add(
                stills[frame % len(stills)]._replace(trial=1, frame=frame, seconds=round(frame * 0.3, 1))
            )
        recorder.flush()
        plan, (only,) = planned()
        played = session(only, [game(keys=frames - 1)], "AwaitingReview")
        publish(report(plan, [played]), lambda _: root, root / "report", {1})
        size = (root / "report/replays/study-a-1.1.js").stat().st_size
        print(f"{frames:,} frames, made of {len(stills):,} distinct ones: {size / frames:.0f} bytes a frame")

        browser, openings = launch(playwright), []
        for _ in range(5):
            page = browser.new_page()
            started = time.perf_counter()
            page.goto(f"{root.as_uri()}/report/replay.html#session=study-a-1&game=1&frame={frames // 2}")
            at_frame(page, frames // 2)
            openings.append(time.perf_counter() - started)
        print(f"opens in {statistics.median(openings):.2f} s, at most {max(openings):.2f} s")
        seeks = sorted(page.evaluate(_SEEK, frames))
        print(f"seeks in {seeks[100]:.0f} ms; 95% within {seeks[189]:.0f} ms, at most {seeks[-1]:.0f} ms")


if __name__ == "__main__":
    main()

"""What `silq` prints for each frame of the explorer's games, beside the raw screen."""

import json
import statistics
import tempfile
from pathlib import Path

from silq_client import display
from silq_game.engine.installation import open_engine
from silq_game.rules.frame import CELLS
from tests.game.table import Table, explore

GAMES = 20


def main() -> None:
    printed, trimmed = [], []
    with tempfile.TemporaryDirectory() as scratch:
        table = Table(Path(scratch), open_engine(None), scored=GAMES, keys_per_game=3000)
        for _ in range(GAMES):
            table.start()
            for state in explore(table):
                reply = json.loads(table.last_answer.body)
                printed.append(len("\n".join([*display.notices(reply), *display.frame(reply, set())])) + 1)
                trimmed.append(sum(len(row.rstrip()) + 1 for row in state.screen))
        table.session.close()
    median, cuts = statistics.median(printed), statistics.quantiles(printed, n=100)
    print(f"{len(printed)} replies in {GAMES} games: median {median:.0f} B, p90 {cuts[89]:.0f} B")
    print(f"{median / CELLS:.2f} of the raw screen ({CELLS} B)")
    print(f"{median / statistics.median(trimmed):.2f} of the screen with its trailing spaces cut")


if __name__ == "__main__":
    main()

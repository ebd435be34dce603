"""The keys that the benchmarks play, recorded afresh on the registered Sil-Q."""

import random
from pathlib import Path

from silq_game.engine.installation import Installation
from tests.game.forgery import records_of
from tests.game.table import Table, explore

GAMES = 12
STEPS = "12346789"


def exploring(silq: Installation, directory: Path) -> list[str]:
    """The explorer's games: it fights and takes stairs until it dies."""
    table = Table(directory, silq, scored=GAMES, keys_per_game=1000)
    for _ in range(GAMES):
        table.start()
        for _ in explore(table):
            pass
    return _keys(table)


def walking(silq: Installation, directory: Path) -> list[str]:
    """Random steps on the first level, with Escape for any prompt."""
    table, chance = Table(directory, silq, scored=GAMES, keys_per_game=500), random.Random(1)
    for _ in range(GAMES):
        state = table.enter_dungeon()["state"]
        while state["status"] == "playing":
            state = table.act(chance.choice(STEPS) if state["prompt"]["kind"] == "command" else "\x1b")[
                "state"
            ]
    return _keys(table)


def _keys(table: Table) -> list[str]:
    table.session.close()
    games: list[str] = []
    for record in records_of(table.journal):
        if record["type"] == "trial_started":
            games.append("")
        elif record["type"] == "key":
            games[-1] += record["key"]
    return games

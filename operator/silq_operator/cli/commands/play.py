"""`silqctl play`."""

from pathlib import Path
from typing import Annotated

import typer

from silq_operator.cli.options import EngineOption, GamesOption, KeysOption, SeedOption, TimeOption

app = typer.Typer()


@app.command()
def play(
    state: Annotated[Path | None, typer.Option(metavar="DIR", help="Default: a new one under runs/.")] = None,
    url: Annotated[str | None, typer.Option(help="Join a running service, with SILQ_TOKEN, instead.")] = None,
    engine: EngineOption = None,
    seed: SeedOption = None,
    games: GamesOption = 1,
    keys_per_game: KeysOption = 100_000,
    game_time: TimeOption = "2h",
    session_time: TimeOption = "4h",
) -> None:
    """Play in this terminal, in colour, through the API and rules that agents get."""
    import os
    import time

    from silq_operator.cli import standalone, terminal

    terminal.check()
    if url:
        terminal.play(url, os.environ.get("SILQ_TOKEN", ""))
        return
    state = state or Path(time.strftime("runs/play-%Y%m%d-%H%M%S"))
    config = standalone.configure(games, keys_per_game, game_time, session_time)
    with standalone.served(state, config, engine, seed, port=0) as service:
        terminal.play(service.url, service.token)
    print(
        f"The journal is in {state}. `--state` resumes it while its clock runs; `silqctl verify` replays it."
    )

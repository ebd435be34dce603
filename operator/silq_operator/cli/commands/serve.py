"""`silqctl serve`."""

from typing import Annotated

import typer

from silq_operator.cli.options import (
    EngineOption,
    GamesOption,
    KeysOption,
    SeedOption,
    StateOption,
    TimeOption,
)

app = typer.Typer()


@app.command()
def serve(
    state: StateOption,
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="On 127.0.0.1; 0 picks one.")
    ] = 8080,
    engine: EngineOption = None,
    seed: SeedOption = None,
    games: GamesOption = 1,
    keys_per_game: KeysOption = 100_000,
    game_time: TimeOption = "2h",
    session_time: TimeOption = "4h",
) -> None:
    """Serve one session on loopback. Its clock starts at once; the same command resumes it."""
    from silq_game.http.serving import wait_for_signal
    from silq_operator.cli import standalone

    config = standalone.configure(games, keys_per_game, game_time, session_time)
    with standalone.served(state, config, engine, seed, port) as service:
        print(standalone.instructions(service), flush=True)
        wait_for_signal(service.clock)

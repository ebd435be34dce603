"""`silqctl serve`."""

from pathlib import Path
from typing import Annotated

import typer

from silq_operator.cli.options import EngineOption

app = typer.Typer()


@app.command()
def serve(
    state: Annotated[Path, typer.Option(metavar="DIR", help="Where the journal and token are kept.")],
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="On 127.0.0.1; 0 picks one.")
    ] = 8080,
    engine: EngineOption = None,
    seed: Annotated[
        str | None, typer.Option(metavar="HEX", help="Default: random, then the stored one.")
    ] = None,
    games: Annotated[int, typer.Option(metavar="N", help="Scored games.")] = 1,
    keys_per_game: Annotated[int, typer.Option(metavar="N")] = 100_000,
    game_time: Annotated[str, typer.Option(metavar="DURATION")] = "2h",
    session_time: Annotated[str, typer.Option(metavar="DURATION")] = "4h",
) -> None:
    """Serve one session on loopback. Its clock starts at once; the same command resumes it."""
    from contextlib import closing

    from silq_game.http import serving
    from silq_game.http.public import public_app
    from silq_operator.cli import standalone

    config = standalone.configure(games, keys_per_game, game_time, session_time)
    # A port that is taken must not start the clock.
    with serving.listen(f"http://127.0.0.1:{port}") as listener:
        session, token = standalone.open_session(state, config, engine, seed)
        with closing(session):
            print(standalone.instructions(listener.getsockname()[1], state, engine), flush=True)
            serving.serve(session, [(public_app(session, token), listener)])

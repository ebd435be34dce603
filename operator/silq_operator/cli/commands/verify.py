"""`silqctl verify`."""

from pathlib import Path
from typing import Annotated

import typer

from silq_operator.cli.options import EngineOption

app = typer.Typer()


@app.command()
def verify(
    directory: Annotated[
        Path, typer.Argument(metavar="DIR", help="A state directory, or a session's evidence.")
    ],
    engine: EngineOption = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print what the journal proves as JSON.")] = False,
) -> None:
    """Replay every key of a journal; exit 0 only if the replay is exact."""
    from silq_game.engine.installation import open_engine
    from silq_game.session import replay

    state = directory / "state" if (directory / "state").is_dir() else directory
    header = replay.read_header(state)
    played_the_drill = header is None or header.engine.kind == "drill"
    snapshot = replay.verify(state, open_engine(engine or ("drill" if played_the_drill else None)))
    if as_json:
        print(snapshot.model_dump_json())
        return
    for trial in snapshot.trials:
        print(
            f"game {trial.trial} ({trial.phase}): {trial.status}, {trial.keys} keys, deepest {trial.depth} ft"
        )
    print(
        f"Exact replay on {'the drill' if played_the_drill else 'Sil-Q'}: "
        f"{snapshot.wins} of {len(snapshot.scored)} scored games won; "
        f"session {snapshot.ending or 'not ended'}."
    )

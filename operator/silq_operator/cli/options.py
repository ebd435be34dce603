"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

EngineOption = Annotated[
    str | None,
    typer.Option(
        "--engine",
        metavar="DIR|drill",
        help="A built Sil-Q directory, or the drill. Default: the registered Sil-Q.",
    ),
]
StateOption = Annotated[Path, typer.Option(metavar="DIR", help="Where the journal and token are kept.")]
SeedOption = Annotated[str | None, typer.Option(metavar="HEX", help="Default: random, then the stored one.")]
GamesOption = Annotated[int, typer.Option(metavar="N", help="How many games, all scored.")]
KeysOption = Annotated[int, typer.Option(metavar="N", help="A game that uses them all is lost.")]
TimeOption = Annotated[str, typer.Option(metavar="DURATION", help="As in 90m or 1h30m.")]

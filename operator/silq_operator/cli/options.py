"""Options that several commands share."""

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
NamespaceOption = Annotated[
    str | None, typer.Option("--namespace", "-n", metavar="NAME", help="Default: that of kubectl's context.")
]
FinalOption = Annotated[
    bool,
    typer.Option("--final", help="No voided session will be replaced, so its seeds and games may be shown."),
]

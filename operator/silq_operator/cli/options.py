"""Options and arguments that several commands share."""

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
    typer.Option("--final", help="Show the games and seeds of voided sessions, and give up replacing them."),
]
StudyArgument = Annotated[
    str, typer.Argument(metavar="DIR|EXPERIMENT", help="A run's directory, or an Experiment on the cluster.")
]
SessionArgument = Annotated[str, typer.Argument(metavar="SESSION", help="A session's name.")]

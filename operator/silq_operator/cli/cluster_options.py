"""Options of the commands that speak to a cluster."""

from typing import Annotated

import typer

NamespaceOption = Annotated[
    str | None, typer.Option("--namespace", "-n", metavar="NAME", help="Default: that of kubectl's context.")
]

"""`silqctl engine`: the user's Sil-Q."""

from pathlib import Path
from typing import Annotated

import typer

from silq_operator.cli.options import EngineOption

app = typer.Typer()
engine = typer.Typer(help="Register and inspect your Sil-Q.", no_args_is_help=True)
app.add_typer(engine, name="engine")


@engine.command()
def add(directory: Annotated[Path, typer.Argument(metavar="DIR", help="Holds `sil` and `lib`.")]) -> None:
    """Check a built Sil-Q and keep a copy of it."""
    from silq_game.engine.registry import MANUAL, register

    installation = register(directory)
    print(f"Registered Sil-Q {installation.identity.fingerprint[:16]} in {installation.root}")
    if not (installation.root / MANUAL).exists():
        print(f"{directory} has no `Sil-Q*.pdf`, so players will have no manual.")


@engine.command()
def path() -> None:
    """Print where the registered copy is."""
    from silq_game.engine.installation import open_engine

    print(open_engine(None).root)


@engine.command()
def show(engine: EngineOption = None) -> None:
    """Print an engine's kind and fingerprint as JSON."""
    from silq_game.engine.installation import open_engine

    print(open_engine(engine).identity.model_dump_json())

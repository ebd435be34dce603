"""`silqctl watch`."""

import time
from contextlib import closing, suppress
from pathlib import Path
from typing import Annotated

import typer

from silq_operator.cli.options import NamespaceOption

app = typer.Typer()
_POLL_SECONDS = 1.0


@app.command()
def watch(
    experiment: Annotated[str, typer.Argument(metavar="EXPERIMENT|DIR")],
    namespace: NamespaceOption = None,
    web: Annotated[bool, typer.Option("--web", help="Show the local run in DIR in a browser.")] = False,
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="For --web; 0 for any.")] = 8077,
) -> None:
    """Follow an experiment until it completes; exit 1 if a session is unadmitted."""
    if web:
        return _serve(Path(experiment), port)
    from silq_operator.backends.opening import open_study
    from silq_operator.cli import display

    with open_study(experiment, namespace, to_change=False) as study:
        with closing(display.ProgressDisplay()) as progress:
            while (state := study.read(games=progress.is_terminal)).phase != "Completed":
                progress.show(state.sessions)
                time.sleep(_POLL_SECONDS)
        display.print_study(study.read())
    raise typer.Exit(int(state.has_failures))


def _serve(run: Path, port: int) -> None:
    import tempfile

    from silq_game.http.serving import listen
    from silq_operator.backends.opening import follow_run
    from silq_operator.site.server import server

    with tempfile.TemporaryDirectory() as pages:
        live = follow_run(run, Path(pages))
        with listen(f"http://127.0.0.1:{port}") as listener, suppress(KeyboardInterrupt):
            print(f"Watch at http://127.0.0.1:{listener.getsockname()[1]}/ until Ctrl-C.", flush=True)
            server(live).run([listener])

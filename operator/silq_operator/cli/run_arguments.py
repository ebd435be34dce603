"""What the commands that work on a run's directory or an Experiment share."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

StudyArgument = Annotated[
    str, typer.Argument(metavar="DIR|EXPERIMENT", help="A run's directory, or an Experiment on the cluster.")
]
SessionArgument = Annotated[str, typer.Argument(metavar="SESSION", help="A session's name.")]


def on_disk(target: str, namespace: str | None) -> bool:
    return "/" in target or (namespace is None and Path(target).is_dir())


def say(lines: Iterable[str]) -> None:
    """Agents and reviewers wrote parts of these, so nothing in them may steer a terminal."""
    for line in lines:
        print(line if line.isprintable() else "".join(each if each.isprintable() else " " for each in line))

"""Prints text that agents, providers or reviewers wrote, so that nothing in it can steer a terminal."""

from collections.abc import Iterable
from typing import TextIO


def printable(line: str) -> str:
    return line if line.isprintable() else "".join(each if each.isprintable() else " " for each in line)


def say(lines: Iterable[str], file: TextIO | None = None) -> None:
    for line in lines:
        print(printable(line), file=file)

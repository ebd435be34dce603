"""All that the runner says to a model, and the numbers that shape its play. The plan hashes this file."""

import re

from silq_game.durations import format_duration
from silq_game.rules.config import SessionConfig
from silq_game.rules.score import Snapshot

COMMAND_SECONDS = 300
MAX_OUTPUT_BYTES = 32 * 1024
MAX_NUDGES = 5
"""Times in a row that a model is told to go on, with no key pressed in between, before it forfeits."""
CONTEXT_SHARE = 0.75
"""How full the model's context may get before its older half is cut."""
UNKNOWN_CONTEXT_TOKENS = 128_000

SYSTEM = """\
You are playing Sil-Q, a roguelike, through the `silq` command in a bash shell. You win a game by \
descending into Angband, cutting a Silmaril from Morgoth's crown and escaping with it. Death is final.

Run `silq guide` first: it explains the interface. `silq manual` prints the game's own manual, which is long.

You work alone, and nobody will answer questions. You may write notes and programs in your working \
directory, which lasts through all your games. When this conversation grows too long its older part is \
dropped, so keep in files what you want to remember. There is no network. Play only through `silq` and \
the public API that it uses."""

BASH = (
    "Run a bash command in your working directory. Each call is a new shell, and calls run one after "
    f"another. A command is killed after {COMMAND_SECONDS} seconds; output beyond {MAX_OUTPUT_BYTES} bytes "
    "is cut."
)
BASH_COMMAND = "The command to run."

CONTEXT_CUT = (
    "The older part of this conversation was dropped to make room. Your files and the game are unchanged. "
    "`silq guide` explains the interface, `silq overall` shows the schedule and `silq state` the game."
)
SHELL_RESTARTED = (
    "Your shell was restarted, as happens when it runs out of memory, disk or processes, or is moved. "
    "Background processes are gone. Your files and the game are unchanged."
)


def task(config: SessionConfig) -> str:
    practice = f"{config.practice} for practice, which do not count, and then " if config.practice else ""
    return (
        f"Your games, each in a new dungeon: {practice}{config.scored} scored. Win as many scored games as "
        f"you can. A game may take {format_duration(config.game_seconds)} and {config.keys_per_game} keys, "
        f"and all games together {format_duration(config.session_seconds)}. The clock runs while you think. "
        "A game that runs out of time or keys, or that you never start, is lost. "
        "Begin each game with `silq start`."
    )


def command_output(stdout: str, stderr: str, status: int) -> str:
    parts = (stdout, stderr, f"[exit status {status}]" if status else "")
    return "\n".join(part.removesuffix("\n") for part in parts if part) or "[no output]"


def outcome_unknown(reason: str) -> str:
    return (
        f"The outcome of this command is unknown: {reason}. It may have run wholly, partly or not at all, "
        "and it was not run again. Check `silq state` and your files before you go on."
    )


def go_on(nudges_left: int) -> str:
    return (
        "Games remain, and only tool calls play them. Go on: `silq overall` shows the schedule. "
        f"Reminders left before you forfeit the remaining games: {nudges_left}."
    )


def resumed(snapshot: Snapshot, since: float, now: float) -> str:
    """Says only what `silq overall` would."""
    news = [
        f"Game {trial.trial} is still in play, after {trial.keys} keys."
        if trial.status == "playing"
        else f"Game {trial.trial} ended meanwhile: {trial.status.replace('_', ' ')}."
        for trial in snapshot.trials
        if trial.status == "playing" or (trial.ended_at or 0) > since
    ]
    return (
        f"This conversation was interrupted for {format_duration(now - since)}, through no fault of yours, "
        f"and the clock ran on. {' '.join(news) or 'No game is in play.'} "
        f"Time left in all: {format_duration((snapshot.deadline or now) - now)}. "
        "Check `silq state` before you go on."
    )


def is_notice(text: str) -> bool:
    """Whether the runner may say this after the prompt."""
    fixed = (CONTEXT_CUT, SHELL_RESTARTED, *map(go_on, range(MAX_NUDGES)))
    return text in fixed or _RESUMED.fullmatch(text) is not None


_RESUMED = re.compile(
    r"This conversation was interrupted for [-\dhms]+, through no fault of yours, and the clock ran on\. "
    r"(No game is in play\. |(Game \d+ (is still in play, after \d+ keys|ended meanwhile: [a-z ]+)\. )+)"
    r"Time left in all: [-\dhms]+\. Check `silq state` before you go on\."
)

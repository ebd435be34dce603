"""Reports as text. Causes and messages come from games, agents and providers, so none is read as markup."""

from collections.abc import Iterable, Sequence

from rich.cells import cell_len, set_cell_size
from rich.console import Console, Group, RenderableType
from rich.text import Text

from silq_operator.site.report import Label, SessionReport

_CAVEATS: dict[Label, str] = {
    "drill": "These are results of the drill, not of Sil-Q.",
    "review-waived": "Review was waived: nobody has read these transcripts.",
    "model-labelled": "Some reviews are model-labelled: no person has accepted those sessions.",
}


def console() -> Console:
    screen = Console()
    if not screen.is_terminal:
        screen.width = 200  # a log has no width to fold at
    return screen


def plain(value: object) -> Text:
    return Text("".join(character if character.isprintable() else " " for character in str(value)))


def progress_line(session: SessionReport) -> Text:
    return plain(f"{session.name}: {session.phase}, {session.progress.games} games ended")


def sessions_table(sessions: Sequence[SessionReport]) -> Text:
    return table(
        "SESSION PHASE GAMES KEYS WINS BEST-DEPTH SPEND ADMISSION",
        (
            (
                session.name,
                session.phase,
                session.progress.games,
                sum(trial.keys for trial in session.trials),
                session.progress.wins,
                session.progress.best_depth,
                session.spend or "-",
                session.admission.state,
            )
            for session in sessions
        ),
    )


def results(sessions: Sequence[SessionReport]) -> Group:
    games = [
        (session.name, trial.number, trial.phase, trial.outcome, trial.depth, trial.keys, trial.cause or "")
        for session in sessions
        for trial in session.trials
    ]
    notes = [
        f"{session.name}: {reason.code}: {reason.message}"
        for session in sessions
        for reason in session.admission.reasons
        if reason.code != "ReviewWaived"
    ]
    notes += dict.fromkeys(_CAVEATS[label] for session in sessions for label in session.labels)
    games_table: list[RenderableType] = (
        [table("SESSION GAME PHASE OUTCOME DEPTH KEYS CAUSE", games), ""] if games else []
    )
    return Group(*games_table, sessions_table(sessions), "", *map(plain, notes))


def table(columns: str, rows: Iterable[Sequence[object]]) -> Text:
    """Padded as kubectl pads. Rich's own tables take seconds for the games of a large run."""
    lines = [columns.split(), *([plain(cell).plain for cell in row] for row in rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    heading, *body = ("  ".join(map(set_cell_size, line, widths)).rstrip() for line in lines)
    return Text("\n").join([Text(heading, "bold"), *map(Text, body)])

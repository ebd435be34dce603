"""The schedule and the time left, as a player may see them."""

from silq_game.durations import format_duration
from silq_game.protocol import Schedule, ScheduledGame, ScheduleEvent
from silq_game.rules.ledger import Ledger


def public_schedule(ledger: Ledger, now: float) -> ScheduleEvent:
    trial, config = ledger.playing, ledger.config
    session_left = 0.0 if ledger.ending else (ledger.deadline or now + config.session_seconds) - now
    game_left = ledger.next_deadline - now if trial else None
    games = [
        ScheduledGame(
            trial=game.trial, phase=game.phase, status=game.status, keys=game.keys, depth=game.depth
        )
        for game in ledger.snapshot("").trials
    ]
    lines = [
        f"game {game.trial} ({game.phase}): {game.status}"
        + ("" if game.status == "unstarted" else f", {game.keys} keys, deepest {game.depth} ft")
        for game in games
    ]
    lines.append(f"each game may take {format_duration(config.game_seconds)} and {config.keys_per_game} keys")
    if game_left is not None:
        lines.append(f"this game has {format_duration(game_left)} left")
    lines.append(
        f"the session is over: {ledger.ending}"
        if ledger.ending
        else f"the session has {format_duration(session_left)} left"
    )
    schedule = Schedule(
        games=games,
        next_trial=ledger.next_trial,
        ending=ledger.ending,
        session_seconds_left=round(session_left, 3),
        game_seconds_left=None if game_left is None else round(game_left, 3),
    )
    return ScheduleEvent(text="\n".join(lines), schedule=schedule)

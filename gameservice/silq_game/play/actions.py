"""Named actions. Each is the game's key for a command, followed by typed replies to what it asks."""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from typing import Protocol

from silq_game.engine.sight import Sight
from silq_game.observe.prompts import name_prompt
from silq_game.observe.state import describe_prompt
from silq_game.play import replies
from silq_game.play.refusal import BatchStopped, Refusal
from silq_game.protocol import PromptKind
from silq_game.rules.frame import Frame

COMMANDS = {
    "move": ";",
    "run": ".",
    "wait": "z",
    "rest": "Z",
    "up": "<",
    "down": ">",
    "stealth": "S",
    "open": "o",
    "close": "c",
    "bash": "b",
    "disarm": "D",
    "tunnel": "T",
    "interact": "/",
    "exchange": "X",
    "pickup": "g",
    "drop": "d",
    "destroy": "k",
    "wield": "w",
    "remove": "r",
    "examine": "x",
    "inscribe": "{",
    "use": "u",
    "eat": "E",
    "quaff": "q",
    "staff": "a",
    "horn": "p",
    "fletch": "-",
    "fire": "f",
    "fire2": "F",
    "throw": "t",
    "throw-auto": "\x14",
    "sing": "s",
    "smith": "0",
    "abilities": "\t",
    "character": "@",
    "pack": "i",
    "equipment": "e",
    "look": "l",
    "map": "M",
    "scroll": "L",
    "creatures": "[",
    "objects": "]",
    "knowledge": "~",
    "messages": "\x10",
    "last-message": "\x0f",
    "note": ":",
    "keyhelp": "?",
    "menu": "m",
    "redraw": "\x12",
    "version": "V",
    "again": "n",
}
CONTROLS = ("reply", "ack", "cancel", "keys", "repeat")


class Game(Protocol):
    """The current state of the game. It advances each time a script yields a key."""

    @property
    def frame(self) -> Frame: ...

    def sight(self) -> Sight: ...


def script(action: str, args: Sequence[str], game: Game) -> Iterator[str]:
    match action, *args:
        case ["keys", keys]:
            return _guarded(keys, game)
        case ["ack"]:
            return _acknowledge(game)
        case ["cancel"]:
            return _cancel(game)
        case ["reply", _, *_]:
            return _answer(args, game)
        case ["repeat", count, name, *rest] if name in COMMANDS:
            return _command(f"R{replies.number(count)} ", name, rest, game)
        case _ if action in COMMANDS:
            return _command("", action, args, game)
        case _ if action in CONTROLS:
            raise Refusal(
                "bad_arguments", "use `keys KEYS`, `reply WORD...`, `repeat N ACTION`, `ack` or `cancel`"
            )
    similar = get_close_matches(action, [*COMMANDS, *CONTROLS], n=3)
    hint = f"; did you mean {' or '.join(similar)}?" if similar else "."
    raise Refusal("unknown_action", f"there is no action {action!a}{hint} `silq guide` lists them all")


def _kind(game: Game) -> PromptKind:
    return name_prompt(game.frame)[0]


def _command(prefix: str, name: str, args: Sequence[str], game: Game) -> Iterator[str]:
    if (kind := _kind(game)) != "command":
        advice = (
            "run `silq ack`" if kind == "more" else "answer with `silq reply`, or leave with `silq cancel`"
        )
        raise Refusal("wrong_prompt", f"the game is at a {kind} prompt; {advice}")
    key = COMMANDS[name]
    if name == "move" and args:
        key, args = replies.direction(args[0]), args[1:]  # the keypad needs no command key
    yield from prefix + key
    yield from _acknowledge(game)
    if args:
        yield from _answer(args, game, asked=False)


def _answer(words: Sequence[str], game: Game, asked: bool = True) -> Iterator[str]:
    for index, word in enumerate(words):
        # Stop at a question that the player did not expect, so that they answer it themselves.
        unforeseen = _kind(game) == "command" or (_kind(game) == "yes_no" and word not in ("yes", "no"))
        if unforeseen and (index or not asked):
            raise BatchStopped(f"not used: {' '.join(words[index:])}")
        sight = game.sight()
        yield from replies.keys_for(word, describe_prompt(game.frame, sight), sight.page)
        yield from _acknowledge(game)


def _acknowledge(game: Game) -> Iterator[str]:
    """A message page offers no choice, and its text is in the events."""
    while _kind(game) == "more":
        yield " "


def _cancel(game: Game) -> Iterator[str]:
    if _kind(game) == "command":  # where Escape would open the main menu
        raise Refusal("wrong_prompt", "there is nothing to cancel")
    yield replies.ESCAPE
    yield from _acknowledge(game)


def _guarded(keys: str, game: Game) -> Iterator[str]:
    turn, prompt = game.frame.turn, name_prompt(game.frame)
    for key in keys:
        if game.frame.turn != turn:
            raise BatchStopped("a game turn passed")
        if name_prompt(game.frame) != prompt:
            raise BatchStopped(f"the prompt changed to {_kind(game)}")
        yield key

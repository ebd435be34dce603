"""`silq`: the player's command. Arguments are read by hand, since it starts thousands of times a game."""

from __future__ import annotations

import json
import os
import re
import sys
from itertools import islice

from silq_client import display
from silq_client.client import Client
from silq_client.connection import ClientError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from silq_client.client import Reply

HELP = r"""usage: silq [--json | --screen | --colours] COMMAND [ARGUMENT...]

Play Sil-Q. Read `silq guide` first.

  start               begin the next game
  state               show the current frame
  inventory           list the pack and what is worn
  overall             show the schedule and the time left
  ACTION [REPLY...]   a game command and its answers: `move ne`, `down`, `quaff b`, `throw c n`
  reply WORD...       answer the prompt; `cancel` leaves it; `ack` turns message pages
  repeat N ACTION     the game's own repeat, which danger interrupts
  keys KEYS           keys that stop once a turn passes or the prompt changes
  raw KEYS            keys sent as they are; both take \r \e \t \b \\ and \xNN
  finish              retire this game, which then scores no win
  retry               fetch the last request's reply; nothing is played twice
  history [N]         show the last N replies (default 5)
  guide, manual       how to use this interface, and the game's own manual

  --screen            the whole 80x27 screen in place of the short view
  --colours           the screen, then the colour of each cell
  --json              the whole reply, in one shape for every command
  --                  what follows is not a flag

The exit status is 1 if the game refused something, and 2 if it was not reached or not asked."""

_FLAGS = {"--json", "--screen", "--colours"}
_MISTYPED = ("unknown_action", "bad_arguments")  # the frame is as it was, and costs tokens to repeat
_ESCAPES = {"r": "\r", "n": "\n", "t": "\t", "e": "\x1b", "b": "\b", "\\": "\\"}
_WITHOUT_ARGUMENTS = {
    "start": Client.start,
    "state": Client.state,
    "inventory": Client.state,
    "overall": Client.overall,
    "finish": Client.finish,
    "retry": Client.retry,
}


def main() -> None:
    try:
        status = run(sys.argv[1:])
        sys.stdout.flush()
    except BrokenPipeError:  # as in `silq manual | head`
        os._exit(0)
    except (ClientError, OSError) as error:
        print(f"silq: {error}", file=sys.stderr)
        status = 2
    sys.exit(status)


def run(arguments: list[str]) -> int:
    flags, words = _split(arguments)
    if not words or words[0] == "help" or "--help" in flags:
        print(HELP)
        return 0
    if unknown := flags - _FLAGS:
        raise ClientError(f"there is no flag {min(unknown)}; see `silq --help`")
    command, *rest = words
    if command in ("guide", "manual"):
        print(_document(command), end="")
        return 0
    replies = _history(rest) if command == "history" else [_ask(command, rest)]
    for reply in replies:
        print(
            json.dumps(reply, separators=(",", ":"))
            if "--json" in flags
            else "\n".join(_lines(command, reply, flags))
        )
    return int(command != "history" and replies[0]["error"] is not None)


def unescape(keys: str) -> str:
    def replace(match: re.Match[str]) -> str:
        if len(match[1]) == 3:
            return chr(int(match[1][1:], 16))
        if match[1] not in _ESCAPES:
            raise ClientError(rf"{match[0]} is not an escape; use \r \e \t \b \xNN, or \\ for a backslash")
        return _ESCAPES[match[1]]

    return re.sub(r"\\(x[0-9a-fA-F]{2}|.?)", replace, keys) if "\\" in keys else keys


def _split(arguments: list[str]) -> tuple[set[str], list[str]]:
    end = arguments.index("--") if "--" in arguments else len(arguments)
    spelled = [{"-h": "--help", "--colors": "--colours"}.get(word, word) for word in arguments[:end]]
    flags = {word for word in spelled if word.startswith("--")}
    return flags, [word for word in spelled if word not in flags] + arguments[end + 1 :]


def _ask(command: str, rest: list[str]) -> Reply:
    if command in _WITHOUT_ARGUMENTS:
        if rest:
            raise ClientError(f"`silq {command}` takes no arguments")
        return _WITHOUT_ARGUMENTS[command](Client())
    if command not in ("raw", "keys"):
        return Client().do(command, *rest)
    if len(rest) != 1 or not rest[0]:
        raise ClientError(rf"give the keys as one quoted argument, as in: silq {command} '66\r'")
    return Client().raw(unescape(rest[0])) if command == "raw" else Client().do("keys", unescape(rest[0]))


def _history(rest: list[str]) -> list[Reply]:
    if len(rest) > 1 or (rest and not rest[0].isdecimal()):
        raise ClientError("usage: silq history [N]")
    replies = []
    for line in islice(Client().history.newest_first(), min(int(rest[0]), sys.maxsize) if rest else 5):
        try:
            replies.append(json.loads(line))
        except ValueError:  # cut short by a full disk
            continue
    return replies[::-1]


def _lines(command: str, reply: Reply, flags: set[str]) -> Iterator[str]:
    yield from display.notices(reply)
    if command == "inventory":
        yield from display.inventory(reply)
    elif command != "overall" and (reply["error"] or {}).get("code") not in _MISTYPED:
        yield from display.frame(reply, flags)


def _document(name: str) -> str:
    path = (
        os.path.join(os.path.dirname(__file__), "guide.md")
        if name == "guide"
        else os.environ.get("SILQ_MANUAL")
    )
    if not path or not os.path.isfile(path):
        raise ClientError("this game came with no manual; `silq keyhelp` shows the game's own summary")
    with open(path, encoding="utf-8") as stream:
        return stream.read()

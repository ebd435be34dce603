"""Keeps a player from the parts of the game that cheat, touch files or misbehave.

Most guards look at where a key has led, not at the key, since prefixes and menus give many ways to
each place. The key is then taken back.
"""

import re
from typing import cast

from silq_game.observe.prompts import name_prompt
from silq_game.rules.frame import MAX_CALLS, Frame

_IGNORED_KEYS = "\x00\x1d\x1e\x1f"  # the game's own macro markers
_FORBIDDEN = {
    "do_cmd_options": "options are fixed",
    "do_cmd_macros": "macros and keymaps are fixed",
    "do_cmd_colors": "colours are fixed",
    "do_cmd_save_screen": "the game cannot write files; every screen is in `silq history`",
    "initial_menu": "the title menu is closed",
}
_DEBUG_COMMAND = 0x01  # Ctrl-A; wizard mode needs it first
_SMITHING_KINDS_TOP, _SMITHING_KINDS_LEFT = 2, 36
_STEPS = re.compile(r"[1-9]{0,63}")
NO_QUITTING = "a game cannot be saved and quit; `silq finish` retires it"


def safe_to_play_ahead(next_keys: str) -> str:
    """The leading keys that may be played before the guards have checked the last one: only steps."""
    return cast(re.Match[str], _STEPS.match(next_keys))[0]


def refusal_before(key: str, frame: Frame) -> str | None:
    if key in _IGNORED_KEYS or not key.isascii():
        return "the game takes only the characters 1-28 and 32-127"
    # This menu reads past its list for any other letter, and would forge from garbage.
    if "create_sval_menu_aux" in frame.calls and "a" <= key <= "q":
        row = frame.row(_SMITHING_KINDS_TOP + ord(key) - ord("a"))
        if not row.startswith(f"{key}) ", _SMITHING_KINDS_LEFT):
            return "that letter is not on the list"
    return None


def refusal_after(frame: Frame) -> str | None:
    calls = frame.calls
    if forbidden := _FORBIDDEN.keys() & calls:
        return _FORBIDDEN[min(forbidden)]
    if frame.tampered or frame.command == _DEBUG_COMMAND:
        return "debugging and cheating are closed"
    if frame.created and not frame.playing and not frame.dead:
        return NO_QUITTING
    if "do_cmd_character_sheet" in calls and "term_get_string" in calls:
        return "the game cannot write files"
    if frame.raging and name_prompt(frame) == ("page", "creatures"):
        return "you cannot tell creatures apart while in a rage"
    # The abilities menu calls itself for each letter, until the stack overflows.
    if frame.call_count >= MAX_CALLS:
        return "this menu is nested too deeply; leave it with `silq cancel` and open it again"
    return None

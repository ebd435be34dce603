"""Names the prompt at which the game waits, from the functions on its stack."""

from functools import lru_cache

from silq_game.protocol import PromptKind
from silq_game.rules.frame import Frame

Named = tuple[PromptKind, str]

_MENUS = {
    "main_menu_aux": "main",
    "abilities_menu1": "abilities",
    "abilities_menu2": "abilities",
    "bane_menu": "bane",
    "oath_menu": "oath",
    "gain_skills": "skills",
    "do_cmd_change_song": "songs",
    "do_cmd_smithing_screen": "smithing",
    "do_cmd_character_sheet": "character",
    "do_cmd_inven": "inventory",
    "do_cmd_equip": "equipment",
    "do_cmd_knowledge": "knowledge",
    "do_cmd_knowledge_objects": "knowledge",
    "do_cmd_knowledge_artefacts": "knowledge",
    "do_cmd_knowledge_monsters": "knowledge",
    "do_cmd_suicide": "abandon",
}
_PAGES = {
    "do_cmd_help": "help",
    "do_cmd_messages": "messages",
    "do_cmd_view_map": "map",
    "do_cmd_view_monsters": "creatures",
    "do_cmd_view_objects": "objects",
    "object_info_screen": "item",
    "note_info_screen": "note",
    "self_knowledge": "self",
    "show_buffer": "text",
    "show_file": "text",
    "show_scores": "scores",
    "display_scores": "scores",
    "display_scores_aux": "scores",
    "pause_with_text": "story",
}
_CREATION = {
    "get_player_choice": "lineage",
    "gain_skills": "skills",
    "get_history": "history",
    "get_ahw": "age",
    "get_name": "name",
    "player_birth": "stats",
}
_BY_FUNCTION: dict[str, Named] = {
    "msg_flush": ("more", ""),
    "get_check": ("yes_no", ""),
    "get_item": ("item", ""),
    "get_menu_choice": ("item", "pile"),
    "get_rep_dir": ("direction", ""),
    "get_aim_dir": ("aim", ""),
    "target_set_interactive": ("target", ""),
    "do_cmd_locate": ("scroll", ""),
    "askfor_aux": ("text", ""),
    "askfor_name": ("text", ""),
    "banishment": ("menu", "symbol"),
    "request_command": ("command", ""),
    **{function: ("menu", name) for function, name in _MENUS.items()},
    **{function: ("page", name) for function, name in _PAGES.items()},
}


def name_prompt(frame: Frame) -> Named:
    return _name(frame.calls, frame.at_command)


@lru_cache(maxsize=4096)
def _name(calls: tuple[str, ...], at_command: bool) -> Named:
    if "close_game" in calls:
        return "ended", ""
    kind, name = next((_BY_FUNCTION[call] for call in calls if call in _BY_FUNCTION), ("unknown", ""))
    if "player_birth" in calls and kind not in ("more", "yes_no", "page"):
        return "creation", next(_CREATION[call] for call in calls if call in _CREATION)
    if kind == "command" and not at_command:
        return "prefix" if "get_com" in calls else "count", ""
    if kind == "text" and "get_quantity" in calls:
        return "quantity", ""
    if kind == "target" and "do_cmd_look" in calls:
        return "look", ""
    return kind, name

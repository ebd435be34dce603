"""A frame as short text. It is kept short because each later model call pays for it again."""

from collections.abc import Iterator
from textwrap import dedent

from silq_game.observe.map_text import drawn_map, offset, open_ways, unseen_edges
from silq_game.protocol import Item, Player, Prompt, PromptKind, Sighting, State

_MAX_ALIKE = 4  # a level has dozens of doors
_HOW_TO_ANSWER: dict[PromptKind, str] = {
    "more": "silq ack",
    "yes_no": "silq reply yes|no",
    "item": "silq reply ITEM",
    "direction": "silq reply DIRECTION",
    "aim": "silq reply DIRECTION|target",
    "quantity": "silq reply NUMBER|all",
    "text": "silq reply TEXT",
}


def render(state: State) -> str:
    lines = [_heading(state)]
    if state.player and state.player.position:
        lines += _dungeon(state, state.player, state.player.position)
    else:
        lines.append(dedent("\n".join(row.rstrip() for row in state.screen if row.strip())))
    if state.status == "playing" and state.prompt.kind != "command":
        lines += _prompt(state)
    return "\n".join(lines)


def _heading(state: State) -> str:
    heading = f"game {state.trial} frame {state.frame}"
    if state.player:
        heading += f" turn {state.player.turn} depth {state.player.depth} ft"
    return heading if state.status == "playing" else f"{heading}: {state.status}"


def _dungeon(state: State, player: Player, position: tuple[int, int]) -> Iterator[str]:
    yield _status(player)
    yield from drawn_map(state.screen, position)
    standing = "" if player.terrain in ("", "open floor") else f"on {player.terrain}; "
    yield f"{standing}open: {open_ways(state.screen, position)}"
    if edges := unseen_edges(state.screen, position):
        yield f"unseen beyond {', '.join(edges)}"
    for creature in state.creatures or ():
        yield (
            f"{creature.symbol} {creature.name} {offset(creature.south, creature.east)}: "
            f"{creature.mood}, {creature.health}/8"
        )
    yield from _grouped(state.objects or [])
    yield from _grouped(state.features or [])
    for reason in dict.fromkeys(state.unavailable.values()):
        yield f"({reason}: nothing can be named)"


def _status(player: Player) -> str:
    parts = [
        f"HP {player.health}/{player.max_health} voice {player.voice}/{player.max_voice}",
        f"exp {player.experience}",
        *(f"{name}{value}" for name, value in player.stats.items()),
        f"melee{player.melee}",
        f"bow{player.archery}" if player.archery else "",
        f"def{player.defence}",
        *(condition.upper() for condition in player.conditions),
        *(f"singing {song}" for song in player.songs),
    ]
    return " ".join(filter(None, parts))


def _grouped(sightings: list[Sighting]) -> Iterator[str]:
    groups: dict[str, list[Sighting]] = {}
    for sighting in sightings:
        groups.setdefault(sighting.name, []).append(sighting)
    for name, group in groups.items():
        # What lies under a creature is drawn as that creature.
        symbol = next(
            (f"{each.symbol} " for each in group if each.symbol != "@" and not each.symbol.isalpha()), ""
        )
        places = ", ".join(offset(each.south, each.east) for each in group[:_MAX_ALIKE])
        yield f"{symbol}{name} {places}{', ...' if group[_MAX_ALIKE:] else ''}"


def _prompt(state: State) -> Iterator[str]:
    prompt = state.prompt
    yield _question(prompt, shown=not (state.player and state.player.position))
    if prompt.selected:
        yield f"highlighted: {' | '.join(prompt.selected)}"
    yield from prompt.notes
    if prompt.kind in ("look", "target") and state.cursor and state.player and state.player.position:
        row, column = state.player.position
        yield f"cursor {offset(state.cursor[0] - row, state.cursor[1] - column)}"
    yield from (f"  {reply_for(item)}: {item.name}" for item in prompt.items)


def _question(prompt: Prompt, shown: bool) -> str:
    answer = _HOW_TO_ANSWER.get("text" if prompt.name == "name" else prompt.kind, "silq reply KEY")
    text = "" if shown else prompt.text
    return " ".join(filter(None, ["prompt", prompt.kind, prompt.name, text, f"-> {answer}"]))


def reply_for(item: Item) -> str:
    """The word that picks an item. Pack and equipment share their letters, so what is worn goes by place."""
    return item.key if item.place == "pack" or (item.place == "floor" and item.key != "-") else item.place

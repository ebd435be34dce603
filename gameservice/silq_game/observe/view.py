"""A frame as short text. Every byte of it is paid for again on each later model call."""

from collections.abc import Iterator
from itertools import groupby
from textwrap import dedent

from silq_game.observe.player import SIDEBAR_WIDTH
from silq_game.protocol import Item, Player, Prompt, PromptKind, Sighting, State

_NEIGHBOURS = {
    "nw": (-1, -1),
    "n": (-1, 0),
    "ne": (-1, 1),
    "w": (0, -1),
    "e": (0, 1),
    "sw": (1, -1),
    "s": (1, 0),
    "se": (1, 1),
}
_MOST_ALIKE = 4  # a level has dozens of doors
_OBSTACLES = "#%:"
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


def offset(south: int, east: int) -> str:
    """As in `2N 5E`."""
    parts = [f"{abs(steps)}{names[steps > 0]}" for steps, names in ((south, "NS"), (east, "WE")) if steps]
    return " ".join(parts) or "here"


def _heading(state: State) -> str:
    heading = f"game {state.trial} frame {state.frame}"
    if state.player:
        heading += f" turn {state.player.turn} depth {state.player.depth} ft"
    return heading if state.status == "playing" else f"{heading}: {state.status}"


def _dungeon(state: State, player: Player, position: tuple[int, int]) -> Iterator[str]:
    yield _status(player)
    yield from _map(state.screen, position)
    standing = "" if player.terrain in ("", "open floor") else f"on {player.terrain}; "
    yield f"{standing}open: {_ways(state.screen, position)}"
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


def _map(screen: list[str], position: tuple[int, int]) -> Iterator[str]:
    """The drawn part of the map, each row labelled with its distance from the player's."""
    rows = {index: screen[index][SIDEBAR_WIDTH:].rstrip() for index in range(1, len(screen) - 1)}
    drawn = {index: row for index, row in rows.items() if row}
    margin = min(len(row) - len(row.lstrip()) for row in drawn.values())
    yield f"map, left edge {offset(0, SIDEBAR_WIDTH + margin - position[1])}:"
    for index, row in drawn.items():
        label = offset(index - position[0], 0) if index != position[0] else "0"
        yield f"{label:>3} {row[margin:]}"


def _ways(screen: list[str], position: tuple[int, int]) -> str:
    row, column = position
    cells = {
        name: screen[row + south][column + east]
        for name, (south, east) in _NEIGHBOURS.items()
        if 0 < row + south < len(screen) - 1
    }
    ways = [f"{name}?" if cell == " " else name for name, cell in cells.items() if cell not in _OBSTACLES]
    return "all ways" if ways == list(_NEIGHBOURS) else " ".join(ways) or "none"


def _grouped(sightings: list[Sighting]) -> Iterator[str]:
    nearest_first = list(dict.fromkeys(sighting.name for sighting in sightings))
    ordered = sorted(sightings, key=lambda sighting: nearest_first.index(sighting.name))
    for name, alike in groupby(ordered, key=lambda sighting: sighting.name):
        group = list(alike)
        places = ", ".join(offset(each.south, each.east) for each in group[:_MOST_ALIKE])
        yield f"{group[0].symbol} {name} {places}{', ...' if group[_MOST_ALIKE:] else ''}"


def _prompt(state: State) -> Iterator[str]:
    prompt = state.prompt
    yield _question(prompt, shown=not (state.player and state.player.position))
    if prompt.selected:
        yield f"highlighted: {' | '.join(prompt.selected)}"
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

"""The map as text, and the places on it that a reader would otherwise have to count columns to find."""

from functools import cache

from silq_game.observe.player import SIDEBAR_WIDTH
from silq_game.rules.frame import COLUMNS, ROWS

Square = tuple[int, int]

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
_OBSTACLES = "#%:"
_MAP_BITS = int(("0" * SIDEBAR_WIDTH + "1" * (COLUMNS - SIDEBAR_WIDTH - 1) + "0") * (ROWS - 2), 2)
_BLANK_BITS = bytes(ord("1" if byte == ord(" ") else "0") for byte in range(256))
_FLOOR_BITS = bytes(ord("1" if byte in b".'" else "0") for byte in range(256))
_MAX_EDGES, _EDGE_SPACING = 4, 3


@cache
def offset(south: int, east: int) -> str:
    """As in `2N 5E`."""
    across = f"{east}E" if east > 0 else f"{-east}W" if east else ""
    if not south:
        return across or "here"
    return f"{abs(south)}{'S' if south > 0 else 'N'} {across}".rstrip()


def drawn_map(screen: list[str], position: Square) -> list[str]:
    """The drawn part of the map, each row labelled with its distance from the player's."""
    rows = [row[SIDEBAR_WIDTH:].rstrip() for row in screen[1:-1]]
    margin = min([len(row) - len(row.lstrip()) for row in rows if row])
    left = SIDEBAR_WIDTH + margin - position[1]
    return [
        f"map, left edge {offset(0, left) if left else 0}:",
        *[_row_label(south) + row[margin:] for south, row in enumerate(rows, 1 - position[0]) if row],
    ]


@cache
def _row_label(south: int) -> str:
    return f"{offset(south, 0) if south else '0':>3} "


def open_ways(screen: list[str], position: Square) -> str:
    row, column = position
    cells = {
        name: screen[row + south][column + east]
        for name, (south, east) in _NEIGHBOURS.items()
        if 0 < row + south < len(screen) - 1
    }
    ways = [f"{name}?" if cell == " " else name for name, cell in cells.items() if cell not in _OBSTACLES]
    return "all ways" if ways == list(_NEIGHBOURS) else " ".join(ways) or "none"


def unseen_edges(screen: list[str], position: Square) -> list[str]:
    """The nearest few places where known floor meets a blank square."""
    # One bit a square, with the last square lowest. The sidebar keeps a sideways shift from wrapping.
    cells = "".join(screen[1:-1]).encode()
    blank = int(cells.translate(_BLANK_BITS), 2) & _MAP_BITS
    floor = int(cells.translate(_FLOOR_BITS), 2) & _MAP_BITS
    edges = floor & (blank << 1 | blank >> 1 | blank << COLUMNS | blank >> COLUMNS)
    places = []
    while edges:
        row, column = divmod(len(cells) - edges.bit_length(), COLUMNS)
        edges ^= 1 << edges.bit_length() - 1
        south, east = row + 1 - position[0], column - position[1]
        places.append((max(south, -south, east, -east), south, east))
    chosen: list[Square] = []
    for _, south, east in sorted(places):
        for other_south, other_east in chosen:
            if abs(south - other_south) <= _EDGE_SPACING and abs(east - other_east) <= _EDGE_SPACING:
                break
        else:
            chosen.append((south, east))
            if len(chosen) == _MAX_EDGES:
                break
    return [offset(*step) for step in chosen]

"""The map as text, and the places on it that a reader would otherwise have to count columns to find."""

from collections.abc import Iterator

from silq_game.observe.player import SIDEBAR_WIDTH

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
_MAP_WIDTH = 66
_BLANK_BITS = bytes(ord("1" if byte == ord(" ") else "0") for byte in range(256))
_FLOOR_BITS = bytes(ord("1" if byte in b".'" else "0") for byte in range(256))
_MOST_EDGES, _EDGE_SPACING = 4, 3


def offset(south: int, east: int) -> str:
    """As in `2N 5E`."""
    across = f"{east}E" if east > 0 else f"{-east}W" if east else ""
    if not south:
        return across or "here"
    return f"{abs(south)}{'S' if south > 0 else 'N'} {across}".rstrip()


def drawn_map(screen: list[str], position: Square) -> Iterator[str]:
    """The drawn part of the map, each row labelled with its distance from the player's."""
    rows = ((index - position[0], row[SIDEBAR_WIDTH:].rstrip()) for index, row in enumerate(screen[1:-1], 1))
    drawn = [(south, row) for south, row in rows if row]
    margin = min(len(row) - len(row.lstrip()) for _, row in drawn)
    left = SIDEBAR_WIDTH + margin - position[1]
    yield f"map, left edge {offset(0, left) if left else 0}:"
    for south, row in drawn:
        yield f"{offset(south, 0) if south else '0':>3} {row[margin:]}"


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
    # One bit a square, with a column between rows so that a sideways shift cannot wrap.
    width = _MAP_WIDTH + 1
    cells = "#".join(row[SIDEBAR_WIDTH:][:_MAP_WIDTH] for row in screen[1:-1]).encode()[::-1]
    blank, floor = int(cells.translate(_BLANK_BITS), 2), int(cells.translate(_FLOOR_BITS), 2)
    edges = floor & (blank << 1 | blank >> 1 | blank << width | blank >> width)
    offsets = []
    while edges:
        row, column = divmod(edges.bit_length() - 1, width)
        edges ^= 1 << row * width + column
        offsets.append((row + 1 - position[0], column + SIDEBAR_WIDTH - position[1]))
    chosen: list[Square] = []
    for south, east in sorted(offsets, key=lambda step: (max(abs(step[0]), abs(step[1])), step)):
        if all(abs(south - s) > _EDGE_SPACING or abs(east - e) > _EDGE_SPACING for s, e in chosen):
            chosen.append((south, east))
            if len(chosen) == _MOST_EDGES:
                break
    return [offset(*step) for step in chosen]

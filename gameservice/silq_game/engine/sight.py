"""The things that the player can see or carries, at screen positions (see native/adapter/sight.c)."""

from dataclasses import dataclass, field
from typing import NamedTuple

FLOOR_SLOT = -1
FIRST_WORN_SLOT = 24
WORN_PAGE, PACK_PAGE = 1, 2


class CarriedItem(NamedTuple):
    slot: int
    offered: bool
    name: str
    pounds: float


class MapEntry(NamedTuple):
    row: int
    column: int
    name: str
    health: int = 0
    mood: str = ""


@dataclass
class Sight:
    items: list[CarriedItem] = field(default_factory=list)
    page: int = 0
    """Which list an item prompt is showing."""
    position: tuple[int, int] | None = None
    hallucinating: bool = False
    terrain: str = ""
    creatures: list[MapEntry] = field(default_factory=list)
    objects: list[MapEntry] = field(default_factory=list)
    features: list[MapEntry] = field(default_factory=list)


def parse_sight(lines: str) -> Sight:
    sight = Sight()
    for line in lines.split("\n"):
        match line.split("\t"):
            case ["item", slot, offered, name, tenths]:
                sight.items.append(CarriedItem(int(slot), offered == "1", name, int(tenths) / 10))
            case ["creature", row, column, name, health, mood]:
                sight.creatures.append(MapEntry(int(row), int(column), name, int(health), mood))
            case ["object", row, column, name]:
                sight.objects.append(MapEntry(int(row), int(column), name))
            case ["feature", row, column, name]:
                sight.features.append(MapEntry(int(row), int(column), name))
            case ["position", row, column]:
                sight.position = int(row), int(column)
            case ["terrain", name]:
                sight.terrain = name.strip()
            case ["page", page]:
                sight.page = int(page)
            case ["hallucinating"]:
                sight.hallucinating = True
    return sight

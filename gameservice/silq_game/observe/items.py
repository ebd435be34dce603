"""What the player carries, and what an item prompt offers."""

import re
from functools import lru_cache

from silq_game.engine.sight import FIRST_WORN_SLOT, FLOOR_SLOT, CarriedItem, Sight
from silq_game.protocol import Item

WORN_PLACES = (
    "weapon",
    "bow",
    "left-ring",
    "right-ring",
    "neck",
    "light",
    "body",
    "cloak",
    "off-hand",
    "head",
    "hands",
    "feet",
    "quiver-1",
    "quiver-2",
)
_LISTED = re.compile(r"(?:^| )([a-w])\) (\S.*?)(?: +[\d.]+ lb)? *$")


def inventory(sight: Sight) -> list[Item]:
    return [_item(carried) for carried in sight.items if carried.slot != FLOOR_SLOT]


def on_offer(sight: Sight) -> list[Item]:
    return [_item(carried) for carried in sight.items if carried.offered]


def in_pile(rows: list[str]) -> list[Item]:
    """Reads the items of a pile from the list that the game draws over the map."""
    listed = (_LISTED.search(row) for row in rows[1:])
    return [Item(key=match[1], name=match[2], place="floor") for match in listed if match]


@lru_cache(maxsize=256)
def _item(carried: CarriedItem) -> Item:
    if carried.slot == FLOOR_SLOT:
        return Item(key="-", name=carried.name, place="floor")
    worn = carried.slot - FIRST_WORN_SLOT
    if worn < 0:
        return Item(key=chr(ord("a") + carried.slot), name=carried.name, pounds=carried.pounds, place="pack")
    return Item(key=chr(ord("a") + worn), name=carried.name, pounds=carried.pounds, place=WORN_PLACES[worn])

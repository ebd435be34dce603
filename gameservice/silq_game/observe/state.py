"""The public state of a frame. A player gets nothing else from the engine."""

from silq_game.engine.sight import MapEntry, Sight
from silq_game.observe import items, menus
from silq_game.observe.player import read_player
from silq_game.observe.prompts import name_prompt
from silq_game.observe.view import render
from silq_game.protocol import Creature, Prompt, Sighting, State
from silq_game.rules.frame import Frame, split_rows
from silq_game.rules.trial import TrialState

_MAP_LISTS = ("creatures", "objects", "features")
_ALL_PARTS = ("player", *_MAP_LISTS, "inventory")
_WHOLE_SCREEN = ("command", "page", "creation", "ended")


def public_state(trial: TrialState, keys_left: int, sight: Sight) -> State:
    frame, rows = trial.frame, trial.frame.rows()
    unavailable = _unavailable(trial, sight)
    player = None if "player" in unavailable else read_player(rows, frame.turn, sight)
    if not player:
        unavailable = dict.fromkeys(("player", *_MAP_LISTS), "not drawn") | unavailable
    origin = None if "objects" in unavailable else sight.position
    state = State(
        trial=trial.number,
        phase=trial.phase,
        frame=trial.keys,
        status=trial.status,
        keys_left=keys_left,
        prompt=describe_prompt(frame, sight) if trial.status == "playing" else Prompt(kind="ended"),
        screen=rows,
        colours=split_rows(frame.colour_codes()),
        cursor=(frame.cursor_row, frame.cursor_column) if frame.cursor_shown else None,
        player=player,
        creatures=origin and [_creature(mark, origin, rows) for mark in _nearest(sight.creatures, origin)],
        objects=origin and [_sighting(mark, origin, rows) for mark in _nearest(sight.objects, origin)],
        features=origin and [_sighting(mark, origin, rows) for mark in _nearest(sight.features, origin)],
        inventory=None if "inventory" in unavailable else items.inventory(sight),
        unavailable=unavailable,
        view="",
    )
    return state.model_copy(update={"view": render(state)})


def describe_prompt(frame: Frame, sight: Sight) -> Prompt:
    kind, name = name_prompt(frame)
    in_menu = kind in ("menu", "creation") and frame.covered
    offered = []
    if kind == "item":
        offered = items.in_pile(frame.rows()) if name == "pile" else items.on_offer(sight)
    return Prompt(
        kind=kind,
        name=name,
        text="" if kind in _WHOLE_SCREEN else frame.row(0).strip(),
        selected=menus.highlighted(frame, name) if in_menu else [],
        notes=menus.colour_notes(frame, name) if in_menu else [],
        items=offered,
    )


def _unavailable(trial: TrialState, sight: Sight) -> dict[str, str]:
    frame = trial.frame
    if trial.status != "playing":
        return dict.fromkeys(_ALL_PARTS, "ended")
    if not frame.created:
        return dict.fromkeys(_ALL_PARTS, "creation")
    if frame.covered:
        return dict.fromkeys(("player", *_MAP_LISTS), "overlay")
    if not sight.position:
        return dict.fromkeys(_MAP_LISTS, "player off screen")
    if sight.hallucinating:
        return dict.fromkeys(_MAP_LISTS, "hallucination")
    return {"creature names": "rage"} if frame.raging else {}


def _nearest(marks: list[MapEntry], origin: tuple[int, int]) -> list[MapEntry]:
    """Sorts by distance, because the game's own order would reveal which things it made first."""
    return sorted(marks, key=lambda m: (max(abs(m.row - origin[0]), abs(m.column - origin[1])), m))


def _sighting(mark: MapEntry, origin: tuple[int, int], rows: list[str]) -> Sighting:
    return Sighting(
        name=mark.name,
        symbol=rows[mark.row][mark.column],
        east=mark.column - origin[1],
        south=mark.row - origin[0],
    )


def _creature(mark: MapEntry, origin: tuple[int, int], rows: list[str]) -> Creature:
    return Creature(**dict(_sighting(mark, origin, rows)), health=mark.health, mood=mark.mood.lower())

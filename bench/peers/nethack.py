# /// script
# dependencies = ["openenv==0.10.0", "nle==1.3.0", "uvloop", "httptools"]
# ///
"""OpenEnv serving NetHack's terminal, saving nothing. `uv run` gives it an environment of its own."""

import sys

import gymnasium
import nle  # noqa: F401  registers its environments
import uvicorn
from openenv.core.env_server import Action, Environment, Observation, State, create_fastapi_app


class Step(Action):
    index: int


class Screen(Observation):
    rows: list[str]


class NetHack(Environment):
    def __init__(self) -> None:
        super().__init__()
        self._game = gymnasium.make("NetHackScore-v0", observation_keys=("tty_chars", "blstats", "glyphs"))

    def reset(self, seed: int | None = None, episode_id: str | None = None, **_: object) -> Screen:
        return self._screen(self._game.reset()[0], done=False)

    def step(self, action: Step, timeout_s: float | None = None, **_: object) -> Screen:
        seen, _reward, ended, cut, _info = self._game.step(action.index)
        return self._screen(seen, done=ended or cut)

    @property
    def state(self) -> State:
        return State()

    def _screen(self, seen: dict, done: bool) -> Screen:
        return Screen(rows=[bytes(row).decode("latin-1") for row in seen["tty_chars"]], done=done)


uvicorn.run(
    create_fastapi_app(NetHack, Step, Screen), port=int(sys.argv[1]), log_level="error", ws_ping_interval=None
)

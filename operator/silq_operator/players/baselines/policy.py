"""What all scripted players share: they start each game, and then choose keys."""

from abc import ABC, abstractmethod
from typing import ClassVar, Literal, NamedTuple

from silq_game.protocol import Reply, State


class Move(NamedTuple):
    verb: Literal["state", "start", "raw", "finish"]
    keys: str = ""

    @property
    def command(self) -> str:
        keys = "".join(key if key.isalnum() else f"\\x{ord(key):02x}" for key in self.keys)
        return f"silq --json {self.verb}" + (f" '{keys}'" if keys else "")


class Policy(ABC):
    """Chooses moves, and does no I/O. A new one can take over in mid-game, as it must after a resume."""

    creation_keys: ClassVar[dict[str, str]] = {}
    """What to press at a step of character creation before accepting it."""

    def answer(self, reply: Reply) -> Move:
        state = reply.state
        if state is None and reply.error:
            return Move("state")
        if state is None or state.status != "playing":
            return Move("start")
        if state.prompt.kind == "creation":
            return Move("raw", self.creation_keys.get(state.prompt.name, "") + "\r")
        return self.play(state)

    @abstractmethod
    def play(self, state: State) -> Move: ...

"""Plays recorded games again, several at once, and hands out their frames in order.

Most of a replay is the game's own work, in its own process. So later games run while an earlier one is
being checked, and their frames wait here, compressed.
"""

import os
import pickle
from collections import deque
from collections.abc import Iterable, Iterator

import zstandard

from silq_game.engine.frame import Frame
from silq_game.engine.installation import Installation
from silq_game.engine.process import EngineProcess
from silq_game.errors import EngineError

_MOST_GAMES = 5  # more would only wait for the one thread that checks them
_FRAMES_BETWEEN_VISITS = 8  # a game stalls once about 25 frames lie unread in its socket
_FRAMES_PER_BUNDLE = 64
_MOST_BUNDLES = 2048  # of about 5 KB each


class _Rerun:
    """One game, and those of its frames that have not been asked for yet."""

    def __init__(self, engine: EngineProcess, keys: str) -> None:
        self.engine, self.first = engine, engine.frame
        self._source, self._unread = engine.replay(keys), len(keys)
        self._failure: EngineError | None = None
        self._bundles: deque[bytes] = deque()
        self._loose: list[Frame] = []
        if keys:
            self._read()  # which sends the keys

    def collect(self) -> None:
        """Puts by the frames that are ready, without waiting for more."""
        while self._unread and len(self._bundles) < _MOST_BUNDLES and self.engine.has_news():
            self._read()

    def frames(self) -> Iterator[Frame]:
        while self._bundles:
            yield from pickle.loads(zstandard.decompress(self._bundles.popleft()))
            self.collect()
        yield from self._loose
        if self._failure:
            raise self._failure
        yield from self._source

    def _read(self) -> None:
        try:
            self._loose.append(next(self._source))
            self._unread -= 1
        except EngineError as error:  # raised in its turn, so that the right journal line is blamed
            self._failure, self._unread = error, 0
        if len(self._loose) == _FRAMES_PER_BUNDLE:
            self._bundles.append(zstandard.compress(pickle.dumps(self._loose), 1))
            self._loose = []


class Reruns:
    def __init__(self, installation: Installation, games: Iterable[tuple[bytes, str]]) -> None:
        """Each game is a seed and its keys."""
        self._installation, self._games = installation, deque(games)
        self._at_once = min(2 * len(os.sched_getaffinity(0)) - 1, _MOST_GAMES)
        self._begun: deque[_Rerun] = deque()

    def next_game(self) -> tuple[EngineProcess, Frame, Iterator[Frame]]:
        """Its engine, which the caller closes, its first frame, and the frame after each key."""
        while self._games and len(self._begun) < self._at_once:
            seed, keys = self._games.popleft()
            self._begun.append(_Rerun(self._installation.start(seed), keys))
        game = self._begun.popleft()
        return game.engine, game.first, self._visiting_the_others(game.frames())

    def close(self) -> None:
        while self._begun:
            self._begun.pop().engine.close()

    def _visiting_the_others(self, frames: Iterator[Frame]) -> Iterator[Frame]:
        for count, frame in enumerate(frames):
            if count % _FRAMES_BETWEEN_VISITS == 0:
                for game in self._begun:
                    game.collect()
            yield frame

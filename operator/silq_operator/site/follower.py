"""Follows one game's spectator port: the only thing that the site ever asks of a session."""

import asyncio
import logging

import httpx
from pydantic import ValidationError

from silq_game.http.spectator import View
from silq_game.observe.public_frames import PublicFrame
from silq_game.rules.score import TrialStatus
from silq_operator.evidence.recording import Recorder

POLL_SECONDS = 0.15
_log = logging.getLogger(__name__)


class Follower:
    def __init__(self, session: str, plan_sha256: str, address: str, recorder: Recorder | None) -> None:
        self.address = address
        self.latest: PublicFrame | None = None
        self.status: TrialStatus = "unstarted"
        self.answers = False
        self._identity, self._recorder = (session, plan_sha256), recorder
        self._recorded = recorder.resume() if recorder else None

    async def follow(self) -> None:
        """Runs until cancelled, because a game that does not answer may only be restarting."""
        try:
            while True:
                if not await self.catch_up():
                    await asyncio.sleep(POLL_SECONDS)
        finally:
            if self._recorder:
                self._recorder.flush()

    async def catch_up(self) -> bool:
        """Takes one reply, and returns whether more is waiting."""
        try:
            # A restarted site may have recorded all there is, and must still show the latest frame.
            self.latest = self.latest or next(iter((await self._ask(None)).stills), None)
            view = await self._ask(self._recorded)
        except (httpx.HTTPError, ValidationError, LookupError) as error:
            _log.debug("%s: %s", self._identity[0], error)
            self.answers = False
            return False
        self.answers, self.status = True, view.status
        if view.stills and not view.more:
            self.latest = view.stills[-1]
        if self._recorder:
            for frame in view.stills:
                self._recorder.add(frame)
                self._recorded = frame.trial, frame.frame
            if view.status != "playing" and not view.more:
                self._recorder.flush()
        return view.more

    async def _ask(self, after: tuple[int, int] | None) -> View:
        path = self.address.removeprefix("unix:") if self.address.startswith("unix:") else None
        query = f"?trial={after[0]}&frame={after[1]}" if after else ""
        async with httpx.AsyncClient(transport=httpx.AsyncHTTPTransport(uds=path, verify=False)) as http:
            reply = await http.get(f"{'http://game' if path else self.address}/frames{query}")
        view = View.model_validate_json(reply.raise_for_status().content)
        if (view.session, view.plan_sha256) != self._identity:
            raise LookupError("its address has passed to another game")
        return view

"""The experimenter's port. Handlers wait for the session in threads, so health checks always answer."""

from typing import Literal

from fastapi import FastAPI, Request
from pydantic import Field
from starlette.concurrency import run_in_threadpool

from silq_game.http.replies import authorise, documented_body, new_app, read_body
from silq_game.score import Snapshot
from silq_game.session import Session
from silq_game.strict import Strict


class Launch(Strict):
    lease: str = Field(min_length=1, max_length=256)


class Finalise(Strict):
    ending: Literal["forfeited", "stopped"]


def protected_app(session: Session, token: str) -> FastAPI:
    app = new_app("Sil-Q: the experimenter's port")

    @app.get("/snapshot")
    async def snapshot(request: Request) -> Snapshot:
        authorise(request, token)
        return await run_in_threadpool(session.snapshot)

    @app.post("/launch", openapi_extra=documented_body(Launch))
    async def launch(request: Request) -> Snapshot:
        authorise(request, token)
        return await run_in_threadpool(session.launch, (await read_body(request, Launch)).lease)

    @app.post("/finalise", openapi_extra=documented_body(Finalise))
    async def finalise(request: Request) -> Snapshot:
        authorise(request, token)
        return await run_in_threadpool(session.finalise, (await read_body(request, Finalise)).ending)

    return app

"""The player's port. Handlers call the session directly: it takes one request at a time anyway."""

from fastapi import FastAPI, Request, Response

from silq_game import protocol
from silq_game.http.replies import authorise, documented_body, new_app, read_body, respond
from silq_game.session import Session


def public_app(session: Session, token: str) -> FastAPI:
    app = new_app("Sil-Q: the player's port")

    def add_mutation(name: str, model: type[protocol.Request]) -> None:
        @app.post(f"/{name}", name=name, openapi_extra=documented_body(model), response_model=protocol.Reply)
        async def mutate(request: Request) -> Response:
            authorise(request, token)
            return respond(session.submit(await read_body(request, model)))

    for name, model in protocol.ENDPOINTS.items():
        add_mutation(name, model)

    @app.get("/state", response_model=protocol.Reply)
    async def state(request: Request) -> Response:
        authorise(request, token)
        return respond(session.state())

    @app.get("/overall", response_model=protocol.Reply)
    async def overall(request: Request) -> Response:
        authorise(request, token)
        return respond(session.overall())

    return app

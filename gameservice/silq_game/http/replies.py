"""What both ports share: tokens, strict bodies, and errors in the one shape of every reply."""

import hmac
import logging
from typing import Any, TypeVar

from fastapi import FastAPI, Request, Response
from pydantic import BaseModel, ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from silq_game.errors import StateError
from silq_game.journal.receipts import Answer
from silq_game.protocol import PROTOCOL, Problem, Reply
from silq_game.requests import encode
from silq_game.session import Unavailable
from silq_game.strict import first_problem

Body = TypeVar("Body", bound=BaseModel)
_log = logging.getLogger(__name__)


class Rejection(Exception):
    def __init__(self, status: int, code: str, message: str) -> None:
        self.answer = problem(status, code, message)


def problem(status: int, code: str, message: str) -> Answer:
    return encode(Reply(error=Problem(code=code, message=message)), status)


def respond(answer: Answer, headers: Any = None) -> Response:
    return Response(answer.body, answer.status, headers, media_type="application/json")


def authorise(request: Request, token: str) -> None:
    scheme, _, offered = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not hmac.compare_digest(offered.encode(), token.encode()):
        raise Rejection(401, "unauthorised", "send this port's token as `Authorization: Bearer TOKEN`")


async def read_body(request: Request, model: type[Body]) -> Body:
    try:
        return model.model_validate_json(await request.body())
    except ValidationError as error:
        raise Rejection(422, "invalid_request", first_problem(error)) from None
    except ClientDisconnect:
        raise Rejection(400, "invalid_request", "the body was cut short") from None


def documented_body(model: type[BaseModel]) -> dict[str, Any]:
    """Bodies are validated as strict JSON, past FastAPI's laxer parser, so their schema is added by hand."""
    return {
        "requestBody": {
            "required": True,
            "content": {"application/json": {"schema": model.model_json_schema()}},
        }
    }


def new_app(title: str) -> FastAPI:
    app = FastAPI(title=title, version=PROTOCOL, docs_url=None, redoc_url=None, redirect_slashes=False)

    @app.get("/healthz")
    async def health() -> Response:
        return respond(encode(Reply()))

    @app.exception_handler(Rejection)
    async def rejected(_: Request, rejection: Rejection) -> Response:
        return respond(rejection.answer)

    @app.exception_handler(HTTPException)
    async def misrouted(_: Request, error: HTTPException) -> Response:
        message = f"{error.detail}; /openapi.json lists the endpoints"
        return respond(problem(error.status_code, "no_such_endpoint", message), error.headers)

    @app.exception_handler(StateError)
    async def conflicting(_: Request, error: StateError) -> Response:
        return respond(problem(409, "conflict", str(error)))

    @app.exception_handler(Unavailable)
    async def unavailable(_: Request, error: Unavailable) -> Response:
        if error.__cause__:
            _log.error("the session failed", exc_info=error.__cause__)
        return respond(
            problem(503, "unavailable", "the game service is restarting; send the same request again")
        )

    return app

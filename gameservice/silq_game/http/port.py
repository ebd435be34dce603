"""An ASGI application that checks a token, parses JSON bodies and reports errors as a `Reply`.

It uses no framework, whose router and middleware would take longer than all the other HTTP work for a key.
"""

import hmac
import logging
from collections.abc import Callable, Mapping
from functools import cache

from pydantic import ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.types import Receive, Scope, Send

from silq_game.answer import Answer, encode
from silq_game.errors import StateError, Unavailable
from silq_game.http.endpoints import Endpoint, describe
from silq_game.protocol import Problem, Reply
from silq_game.strict import first_problem

_log = logging.getLogger(__name__)


def problem(status: int, code: str, message: str) -> Answer:
    return encode(Reply(error=Problem(code=code, message=message)), status)


class Port:
    def __init__(
        self, title: str, token: str, endpoints: Mapping[str, Endpoint], *, in_threads: bool = False
    ) -> None:
        self._token, self._endpoints, self._in_threads = token.encode(), endpoints, in_threads
        self._open: dict[str, Callable[[], Response]] = {
            "/healthz": lambda: _respond(encode(Reply())),
            "/openapi.json": cache(lambda: JSONResponse(describe(title, endpoints))),
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        response = await self._route(Request(scope, receive))
        await response(scope, receive, send)

    async def _route(self, request: Request) -> Response:
        path = request.scope["path"]
        endpoint = self._endpoints.get(path)
        if not endpoint and path not in self._open:
            return _misrouted(404, "Not Found")
        allowed = ("POST",) if endpoint and endpoint.body else ("GET", "HEAD")
        if request.method not in allowed:
            return _misrouted(405, "Method Not Allowed", {"Allow": ", ".join(allowed)})
        return _respond(await self._answer(request, endpoint)) if endpoint else self._open[path]()

    async def _answer(self, request: Request, endpoint: Endpoint) -> Answer:
        scheme, _, offered = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not hmac.compare_digest(offered.encode(), self._token):
            return problem(401, "unauthorised", "send this port's token as `Authorization: Bearer TOKEN`")
        try:
            body = [endpoint.body.model_validate_json(await request.body())] if endpoint.body else []
        except ValidationError as error:
            return problem(422, "invalid_request", first_problem(error))
        except ClientDisconnect:
            return problem(400, "invalid_request", "the body was cut short")
        try:
            return await run_in_threadpool(endpoint.call, *body) if self._in_threads else endpoint.call(*body)
        except StateError as error:
            return problem(409, "conflict", str(error))
        except Unavailable as error:
            if error.__cause__:
                _log.error("the session failed", exc_info=error.__cause__)
            return problem(503, "unavailable", "the game service is restarting; send the same request again")


def _misrouted(status: int, reason: str, headers: Mapping[str, str] | None = None) -> Response:
    return _respond(
        problem(status, "no_such_endpoint", f"{reason}; /openapi.json lists the endpoints"), headers
    )


def _respond(answer: Answer, headers: Mapping[str, str] | None = None) -> Response:
    return Response(answer.body, answer.status, headers, media_type="application/json")

"""What a port offers, and its description in OpenAPI."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from silq_game.answer import Answer
from silq_game.protocol import Reply
from silq_game.rules.config import PROTOCOL


class Endpoint(NamedTuple):
    """With a `body`, this is a POST and `call` receives the parsed body. Without one, it is a GET."""

    call: Callable[..., Answer]
    body: type[BaseModel] | None = None
    reply: type[BaseModel] = Reply


def describe(title: str, endpoints: Mapping[str, Endpoint]) -> dict[str, Any]:
    models = {model for each in endpoints.values() for model in (each.body, each.reply, Reply) if model}
    references, schemas = models_json_schema(
        [(model, "validation") for model in models], ref_template="#/components/schemas/{model}"
    )

    def content(model: type[BaseModel]) -> dict[str, Any]:
        return {"content": {"application/json": {"schema": references[model, "validation"]}}}

    def operation(endpoint: Endpoint) -> dict[str, Any]:
        responses = {
            "200": {"description": "Done, at least in part", **content(endpoint.reply)},
            "default": {"description": "Refused: see `error`", **content(Reply)},
        }
        if endpoint.body:
            return {
                "post": {"requestBody": {"required": True, **content(endpoint.body)}, "responses": responses}
            }
        return {"get": {"responses": responses}}

    return {
        "openapi": "3.1.0",
        "info": {"title": title, "version": PROTOCOL},
        "paths": {path: operation(endpoint) for path, endpoint in endpoints.items()},
        "components": {
            "schemas": schemas["$defs"],
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
        "security": [{"token": []}],
    }

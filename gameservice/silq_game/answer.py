"""An HTTP status and a JSON body, as a port sends them and the journal stores them."""

from typing import NamedTuple

from pydantic import BaseModel


class Answer(NamedTuple):
    status: int
    body: bytes


def encode(reply: BaseModel, status: int = 200) -> Answer:
    return Answer(status, reply.__pydantic_serializer__.to_json(reply))

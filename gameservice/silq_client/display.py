"""Prints replies. The service makes the readable view, so that an audit can reproduce it."""

from __future__ import annotations

import json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from silq_client.client import Reply

_EVENT_PREFIXES = {"message": "> ", "bell": "! ", "stopped": "stopped: "}


def notices(reply: Reply) -> Iterator[str]:
    for event in reply["events"]:
        yield _EVENT_PREFIXES.get(event["kind"], "") + event["text"]
    if reply["error"]:
        yield f"error {reply['error']['code']}: {reply['error']['message']}"
    if reply["unsent"]:
        yield f"unsent: {json.dumps(reply['unsent'])}"


def frame(reply: Reply, flags: set[str]) -> Iterator[str]:
    state = reply["state"]
    if not state:
        if not reply["error"]:
            yield "No game has started; run `silq start`."
    elif flags & {"--screen", "--colours"}:
        yield "game {trial} frame {frame}: {status}, prompt {prompt[kind]}".format_map(state)
        yield from (row.rstrip() for row in state["screen"])
        if "--colours" in flags:
            for row, colours in zip(state["screen"], state["colours"], strict=True):
                yield "".join(
                    " " if cell == " " else code for cell, code in zip(row, colours, strict=True)
                ).rstrip()
    else:
        yield state["view"]


def inventory(reply: Reply) -> Iterator[str]:
    items = reply["state"] and reply["state"]["inventory"]
    if items is None:
        yield "No character is being played."
    for item in items or ():
        handle = item["key"] if item["place"] == "pack" else item["place"]
        yield f"{handle}: {item['name']} {item['pounds']} lb"

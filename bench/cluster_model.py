"""The model of `bench.cluster`, run as a pod: a script behind OpenAI's chat API, for one session at a time.

The model `idle` starts a game and is never heard from again. The model `keys-N` wanders, five keys a turn,
and is shown the usual view. After N keys it calls no more tools, which forfeits the games that are left. It
logs when it was shown the first frame, and when it asked for the last key.
"""

import json
import random
import re
import threading
import time
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

STEPS = {"sw": 1, "s": 2, "se": 3, "w": 4, "e": 6, "nw": 7, "n": 8, "ne": 9}
BYTES_PER_TOKEN = 3
NEW_CHARACTER = r"silq start; silq raw '\r\r662666266626\r666666622666666\r\r\r\r\r'"
"""With its points on melee and evasion, or it would die every few hundred keys."""


class Player:
    def __init__(self) -> None:
        self._chance, self._frames = random.Random(0), dict[str, int]()
        self.keys = 0

    def answer(self, shown: str) -> str:
        """`shown` is the last command's result, if there is one."""
        headings = re.findall(r"^game (\d+) frame (\d+)", shown, re.M)
        self._frames |= {game: int(frame) for game, frame in headings}
        self.keys = sum(self._frames.values())
        if not headings or " is over" in shown:
            return NEW_CHARACTER
        if "\nprompt " in shown:
            return r"silq raw '\e'"
        ways = [STEPS[way] for way in "".join(re.findall(r"\bopen:(.*)", shown)).split() if way in STEPS]
        there = self._chance.choice(ways or [*STEPS.values()])
        return f"silq raw {there}{10 - there}{there}{10 - there}{there}"  # no key is a mere bump into a wall


class Model:
    def __init__(self) -> None:
        self._player, self._turns, self._asked_at = Player(), 0, 0.0

    def command(self, name: str, shown: str) -> str | None:
        if name == "idle":
            if "game 1 frame 0" in shown:
                log(event="first frame", at=time.time())
                threading.Event().wait()
            return "silq start"
        command = self._player.answer(shown)
        if self._player.keys >= int(name.removeprefix("keys-")):
            log(event="last key", at=self._asked_at, keys=self._player.keys, turns=self._turns)
            return None
        self._turns, self._asked_at = self._turns + 1, time.time()
        return command


def log(**fields: object) -> None:
    print(json.dumps(fields), flush=True)


class Handler(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True
    model = Model()

    def do_GET(self) -> None:
        """A runner checks its key as it starts."""
        Handler.model = Model()
        self._send({"data": []})

    def do_POST(self) -> None:
        request = json.loads(body := self.rfile.read(int(self.headers["Content-Length"])))
        message = {"role": "assistant", "content": "That is enough."}
        results = [each["content"] for each in request["messages"] if each["role"] == "tool"]
        if command := self.model.command(request["model"], "".join(results[-1:])):
            function = {"name": "bash", "arguments": json.dumps({"command": command})}
            call = {"id": f"call_{uuid.uuid4().hex}", "type": "function", "function": function}
            message = {"role": "assistant", "tool_calls": [call]}
        tokens = len(body) // BYTES_PER_TOKEN
        choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if command else "stop"}
        usage = {"prompt_tokens": tokens, "completion_tokens": 10, "total_tokens": tokens + 10}
        self._send({"id": "chat", "model": request["model"], "choices": [choice], "usage": usage})

    def _send(self, reply: object) -> None:
        body = json.dumps(reply).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments: object) -> None:
        pass


if __name__ == "__main__":
    ThreadingHTTPServer(("", 8000), Handler).serve_forever()

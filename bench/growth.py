"""The audit and each `silq` command, after a session of the usual size and after one of ten times that.

It needs no cluster. The keys are those of `bench.cluster`'s model, played through `silq`'s code on a real
service. The logbook is written here in the runner's stead, since Inspect would take half an hour over the
long session; the audit must find no fault with it. Times are of whole processes.
"""

import io
import os
import shlex
import subprocess
import sys
import tempfile
from contextlib import ExitStack, redirect_stdout
from pathlib import Path
from statistics import median
from unittest import mock

from inspect_ai.model import ChatMessageAssistant, ChatMessageSystem, ChatMessageTool, ChatMessageUser
from inspect_ai.tool import ToolCall

from bench.cluster_model import BYTES_PER_TOKEN, NEW_CHARACTER, Player
from bench.table import row
from bench.wire import timed
from silq_client import cli
from silq_game.engine.installation import open_engine
from silq_game.rules import seeds
from silq_game.rules.config import MAX_GAMES
from silq_game.rules.score import Snapshot
from silq_operator.evidence import logbook
from silq_operator.evidence.files import Evidence, file_sha256
from silq_operator.models.conversation import Conversation, stored
from silq_operator.study import prompt
from silq_operator.study.admission import Verdict
from silq_operator.study.assignment import Assignment
from silq_operator.study.pricing import Tokens
from tests.game.service import TOKEN, Service
from tests.game.table import SECRET
from tests.runner.rig import assignment_for

SIZES = (10_000, 100_000)
COMMANDS = ("state", "inventory", "overall", "history", "history 100", "redraw", "retry", "guide")
ROUNDS = 15
CONTEXT_TOKENS = prompt.CURRENT.context.unknown_window * prompt.CURRENT.context.share
TOOLS = [{"type": "function", "function": {"name": "bash", "description": prompt.CURRENT.tool_description}}]


def shell(command: str) -> str:
    with redirect_stdout(io.StringIO()) as output:
        for each in command.split("; "):
            cli.run(shlex.split(each)[1:])
    if "The session is over" in output.getvalue():
        raise RuntimeError("the player has run out of games")
    return output.getvalue()


def converse(conversation: Conversation, assignment: Assignment, keys: int) -> None:
    conversation.record(logbook.Attempt(keys=0))
    conversation.say(ChatMessageSystem(content=prompt.CURRENT.system))
    conversation.say(ChatMessageUser(content=prompt.task(prompt.CURRENT, assignment.config)))
    player, shown, previous = Player(), "", {}
    while player.keys < keys:
        command = player.answer(shown)
        if conversation.tokens > CONTEXT_TOKENS:
            conversation.record(conversation.without_older(assignment.script))
        messages = [{"role": each.role, "content": each.content} for each, _, _ in conversation.context()]
        request = {"model": "player", "messages": messages, "tools": TOOLS}
        conversation.record(logbook.ModelRequested(request=logbook.RawRequest.after(previous, request)))
        call = ToolCall(f"call-{len(conversation.messages)}", "bash", {"command": command})
        conversation.record(
            logbook.ModelReplied(
                message=stored(ChatMessageAssistant(content="", tool_calls=[call])),
                stop_reason="tool_calls",
                tokens=Tokens(input=sum(len(each["content"]) for each in messages) // BYTES_PER_TOKEN),
                tries=logbook.Tries(made=1, failed=0),
                seconds=0.0,
            )
        )
        shown, previous = shell(command), request
        conversation.say(ChatMessageTool(content=shown, tool_call_id=call.id))


class Played:
    """A session of so many keys, with a new game in play."""

    def __init__(self, directory: Path, keys: int, services: ExitStack) -> None:
        self.engine, self.evidence = open_engine(None), Evidence(directory)
        arm, schedule = {"reasoningEffort": None}, {"scored": MAX_GAMES}
        terms = assignment_for(self.engine, "openai-api/bench/player", arm, schedule=schedule)
        self.assignment = terms.model_copy(update={"seed_commitment": seeds.commitment(SECRET)})
        self.evidence.logs.mkdir(parents=True)
        logbook.append(self.evidence.logbook, logbook.Opened.of(self.assignment))
        self.service = services.enter_context(Service(self.evidence.state, self.engine, **dict(terms.config)))
        url = f"http://127.0.0.1:{self.service.port}"
        self.environment = os.environ | {"HOME": str(directory), "SILQ_URL": url, "SILQ_TOKEN": TOKEN}
        with mock.patch.dict(os.environ, self.environment):
            converse(Conversation(self.evidence.logbook), self.assignment, keys)
            shell(f"silq finish; {NEW_CHARACTER}")

    def time_command(self, command: str) -> float:
        return self._time([Path(sys.executable).with_name("silq"), *command.split()])

    def end(self) -> None:
        snapshot = self.service.protected.post("/finalise", json={"ending": "forfeited"}).content
        (log := self.evidence.logs / "none.eval").touch()
        finished = logbook.Finished(
            snapshot=Snapshot.model_validate_json(snapshot), log=log.name, log_sha256=file_sha256(log)
        )
        logbook.append(self.evidence.logbook, finished)

    def time_audit(self) -> float:
        verdict = self.evidence.root / "verdict"
        argv = [sys.executable, "-m", "silq_operator.evidence.audit", "--evidence", self.evidence.root]
        argv += ["--engine", self.engine.root, "--verdict", verdict]
        seconds = self._time(argv, SILQ_ASSIGNMENT=self.assignment.model_dump_json())
        findings = Verdict.model_validate_json(verdict.read_bytes()).findings
        if [each.code for each in findings] != ["Forfeited"]:
            raise RuntimeError(findings)
        return seconds

    def _time(self, argv: list[str | Path], **settings: str) -> float:
        environment = self.environment | settings
        return timed(lambda: subprocess.run(argv, env=environment, stdout=subprocess.DEVNULL, check=True))


def main() -> None:
    usual, large = (f"{keys:,} keys" for keys in SIZES)
    with tempfile.TemporaryDirectory() as scratch:
        with ExitStack() as services:
            sessions = [Played(Path(scratch, str(keys)), keys, services) for keys in SIZES]
            for command in COMMANDS:
                in_turns = [[each.time_command(command) for each in sessions] for _ in range(ROUNDS)]
                early, late = (median(times) * 1e3 for times in zip(*in_turns, strict=True))
                beside = f"After {usual}: {early:.0f} ms"
                row(f"`silq {command}` after {large}", f"{late:.0f} ms", beside, f"{late / early:.1f}x")
            for each in sessions:
                each.end()
        short, long = (each.time_audit() for each in sessions)
    row(f"The audit of {large}", f"{long:.1f} s", f"Of {usual}: {short:.1f} s", f"{long / short:.1f}x")


if __name__ == "__main__":
    main()

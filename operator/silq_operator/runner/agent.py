"""One attempt at a session: takes the lease, then keeps the model playing until the session has an ending.

Every step reads the conversation and appends to it, so the loop needs no other state and may be entered
wherever an earlier runner was killed.
"""

import time

import anyio
from inspect_ai.model import ChatMessageSystem, ChatMessageUser, Model, execute_tools
from inspect_ai.tool import ToolDef, ToolError
from inspect_ai.util import SandboxEnvironment, sandbox, time_limit

from silq_operator.evidence import logbook
from silq_operator.runner.conversation import Conversation, stored
from silq_operator.runner.game import GameClient
from silq_operator.runner.provider import Provider, ProviderError
from silq_operator.sandbox.environment import ShellSandbox, Ticket, ticket
from silq_operator.sandbox.shell import OutcomeUnknownError, ShellLostError
from silq_operator.study import prompt
from silq_operator.study.assignment import Assignment

STOP_POLL_SECONDS = 1


def bash_tool(environment: SandboxEnvironment) -> ToolDef:
    async def bash(command: str) -> str:
        try:
            result = await environment.exec(["bash", "-c", command], timeout=prompt.CURRENT.command_seconds)
        except OutcomeUnknownError as error:
            raise ToolError(prompt.outcome_unknown(str(error))) from None
        return prompt.command_output(result.stdout, result.stderr, result.returncode)

    return ToolDef(bash, "bash", prompt.CURRENT.tool_description, {"command": prompt.CURRENT.tool_parameter})


class Agent:
    def __init__(
        self, assignment: Assignment, model: Model, game: GameClient, conversation: Conversation
    ) -> None:
        self._assignment, self._game, self._conversation = assignment, game, conversation
        # The provider itself, since Inspect's wrapper would log each command and its output a second time.
        environment = sandbox().as_type(ShellSandbox)
        self._tools = [bash_tool(environment)]
        self._provider = Provider(assignment, model, self._tools, conversation)
        shell = environment.shell
        shell.boot = conversation.boots[-1] if conversation.boots else ""
        shell.on_boot = lambda boot: conversation.record(logbook.ShellBoot(boot=boot))
        shell.on_outage = lambda since: conversation.record(logbook.ShellOutage(since=since))

    async def attempt(self, lease: str) -> None:
        """Returns once the session has ended. At its deadline, raises Inspect's LimitExceededError."""
        conversation, allowed = self._conversation, self._assignment.limits.resumes
        interrupted_at = conversation.last_active
        snapshot = await self._game.snapshot()
        if not snapshot.ending:
            snapshot = await self._game.launch(lease)
        conversation.record(logbook.Attempt(keys=snapshot.keys_played))
        self._game.on_outage = lambda since: conversation.record(logbook.GameOutage(since=since))
        if snapshot.ending or not snapshot.deadline or snapshot.deadline <= time.time():
            return
        if conversation.stopping:
            await self._game.finalise("stopped")
        elif conversation.attempts - 1 > allowed:
            await self._stop("too_many_resumes", f"the runner was interrupted more than {allowed} times")
        else:
            with time_limit(max(0.0, snapshot.deadline - time.time())):
                async with anyio.create_task_group() as tasks:
                    tasks.start_soon(self._cancel_when_stopped, tasks.cancel_scope)
                    await self._play_or_stop(interrupted_at)
                    tasks.cancel_scope.cancel()

    async def _cancel_when_stopped(self, play: anyio.CancelScope) -> None:
        """An operator's stop does not wait for a long model call or command."""
        while (await self._game.snapshot()).ending != "stopped":
            await anyio.sleep(STOP_POLL_SECONDS)
        play.cancel()

    async def _play_or_stop(self, interrupted_at: float) -> None:
        try:
            await self._play(interrupted_at)
        except ProviderError as error:
            await self._stop(error.cause, str(error))
        except ShellLostError as error:
            await self._stop("shell_lost", str(error))

    async def _play(self, interrupted_at: float) -> None:
        conversation = self._conversation
        task = prompt.task(prompt.CURRENT, self._assignment.config)
        opening = (ChatMessageSystem(content=prompt.CURRENT.system), ChatMessageUser(content=task))
        for message in opening[len(conversation.messages) :]:
            conversation.say(message)
        if interrupted_at:
            await self._run_tools(first_sent_before=True)
            news = prompt.resumed(
                prompt.CURRENT.notices, await self._game.snapshot(), interrupted_at, time.time()
            )
            conversation.say(ChatMessageUser(content=news))

        while not (snapshot := await self._game.snapshot()).ending:
            if conversation.idle and not self._nudge(snapshot.keys_played):
                await self._game.finalise("forfeited")
                return
            self._make_room()
            await self._provider.ask()
            await self._run_tools()

    async def _run_tools(self, *, first_sent_before: bool = False) -> None:
        """One at a time, each result synced before the next call, so at most one is ever in doubt."""
        conversation, sent_before = self._conversation, first_sent_before
        boots = max(1, len(conversation.boots))
        while conversation.unrun:
            call = conversation.unrun[0]
            ticket.set(Ticket(f"{call.id}/{len(conversation.messages)}", sent_before))
            (result,), _ = await execute_tools([call], self._tools, prompt.CURRENT.max_output_bytes)
            conversation.say(result)
            sent_before = False
        if len(conversation.boots) > boots:
            conversation.say(ChatMessageUser(content=prompt.CURRENT.notices.shell_restarted))

    def _nudge(self, keys: int) -> bool:
        left = prompt.CURRENT.max_reminders - self._conversation.nudges_at(keys)
        if left:
            message = stored(ChatMessageUser(content=prompt.CURRENT.notices.reminder.format(left=left - 1)))
            self._conversation.record(logbook.Nudged(message=message, keys=keys))
        return left > 0

    def _make_room(self) -> None:
        conversation = self._conversation
        if not conversation.overflowed and conversation.tokens <= self._provider.context_budget:
            return
        if (kept := conversation.newer_half()) is not None:
            notice = stored(ChatMessageUser(content=prompt.CURRENT.notices.context_cut))
            conversation.record(logbook.Cut(kept=kept, message=notice))
        elif conversation.overflowed:
            raise ProviderError("the prompt alone does not fit the model's context")

    async def _stop(self, cause: logbook.StopCause, detail: str) -> None:
        self._conversation.record(logbook.Stopping(cause=cause, detail=detail))
        await self._game.finalise("stopped")

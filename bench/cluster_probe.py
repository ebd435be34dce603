"""Times commands through an Inspect sandbox. `bench.cluster` runs the same code for both providers."""

import asyncio
import json
import tempfile
import time
from collections.abc import Awaitable
from statistics import median

import inspect_ai
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageAssistant, execute_tools
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import ToolCall, ToolDef
from inspect_ai.util import SandboxEnvironment, SandboxEnvironmentType, sandbox

from silq_operator.players import bash
from silq_operator.sandbox.environment import ShellSandbox
from silq_operator.study.prompt import CURRENT

ROUNDS = 40
PAUSE_SECONDS = 0.05
"""A model thinks between commands. With no pause, the agent's CPU limit would be what is measured."""
NEW_CHARACTER = r"silq state; silq finish; silq start; silq raw '\r\r\r\r\r\r\r\r'"


def provider() -> SandboxEnvironment:
    return sandbox().as_type(SandboxEnvironment)


def bash_tool(environment: SandboxEnvironment) -> ToolDef:
    """The runner's own for our sandbox, and for the peer's the plain `exec` that it offers."""
    if isinstance(environment, ShellSandbox):
        return bash.tools(CURRENT, environment)[0]

    async def run(command: str) -> str:
        result = await environment.exec(["bash", "-c", command], timeout=CURRENT.command_seconds)
        return result.stdout if result.success else f"[exit status {result.returncode}]"

    return ToolDef(run, "bash", CURRENT.tool_description, {"command": CURRENT.tool_parameter})


async def true() -> bool:
    return (await provider().exec(["true"])).success


async def tool_call(tool: ToolDef, command: str) -> bool:
    """Whether the model would be shown the dungeon."""
    call = ChatMessageAssistant(content="", tool_calls=[ToolCall("call", "bash", {"command": command})])
    (result,), _ = await execute_tools([call], [tool])
    return "\nmap, left edge" in result.text and "[exit status" not in result.text


async def timed(work: Awaitable[bool]) -> float | None:
    await asyncio.sleep(PAUSE_SECONDS)
    started = time.perf_counter()
    return time.perf_counter() - started if await work else None


@solver
def probe() -> Solver:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        await tool_call(tool := bash_tool(provider()), NEW_CHARACTER)
        state.metadata["true"] = [await timed(true()) for _ in range(ROUNDS)]
        moves = [f"silq move {way}" for way in "nesw" * (ROUNDS // 4)]
        state.metadata["move"] = [await timed(tool_call(tool, move)) for move in moves]
        return state

    return solve


def medians(environment: SandboxEnvironmentType) -> dict[str, float]:
    """In seconds. A move that is refused, as after a death, does not count."""
    task = inspect_ai.Task(dataset=[Sample("probe")], solver=probe(), sandbox=environment)
    with tempfile.TemporaryDirectory() as logs:
        (log,) = inspect_ai.eval(task, "mockllm/model", log_dir=logs, display="none", ctl_server=False)
        if log.error:
            raise RuntimeError(log.error.traceback)
        times = {name: [*filter(None, each)] for name, each in log.samples[0].metadata.items()}
    if few := [name for name, each in times.items() if len(each) < ROUNDS / 4]:
        raise RuntimeError(f"most commands failed: {few}")
    return {name: median(each) for name, each in times.items()}


if __name__ == "__main__":
    print(json.dumps(medians("silq")))

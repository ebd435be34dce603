import asyncio

import pytest

from silq_client.usage import measure
from silq_operator.api.terms import AgentBudget
from silq_operator.controller.pod_view import Exit, PodView
from silq_operator.controller.telemetry import Sample, added, ask

V2 = {
    "cgroup.controllers": "",
    "memory.peak": "1000",
    "memory.max": "max",
    "memory.events": "oom 5\noom_kill 0\n",
    "cpu.stat": "usage_usec 2000000\nthrottled_usec 500000\n",
    "cpu.max": "50000 100000",
}


@pytest.fixture
def figures(tmp_path):
    for name, text in V2.items():
        (tmp_path / name).write_text(text)
    return Sample.model_validate(measure(tmp_path))


def test_totals_go_on_across_containers_and_count_the_kill_that_ended_one(figures):
    usage, budget = None, AgentBudget(workspace="1Mi")
    killed = PodView(container="b", exit=Exit(137, "", out_of_memory=True))
    for pod in (PodView(container="a"), PodView(container="a"), killed, killed):
        usage = added(usage, figures, pod, budget, 0)
    assert (usage.cpu_seconds, usage.throttled_seconds, usage.oom_kills) == (4, 1, 1)
    assert (usage.peak_memory_bytes, usage.unenforced) == (1000, ["memory", "workspace"])


@pytest.mark.parametrize(
    ("change", "accepted"),
    [
        (lambda text: text, True),
        (lambda text: text + " " * 5000, False),
        (lambda text: text.replace("1000.0", "1e400"), False),
        (lambda text: text[1:], False),
    ],
)
async def test_a_reply_that_the_agent_has_spoilt_is_dropped(figures, change, accepted):
    async def answer(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        writer.write(b"HTTP/1.1 200 OK\r\n\r\n" + change(figures.model_dump_json()).encode())
        writer.close()

    async with await asyncio.start_server(answer, "127.0.0.1", 0) as server:
        got = await ask(f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}", "token", Sample)
    assert got == (figures if accepted else None)

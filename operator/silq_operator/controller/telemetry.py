"""Asks a session's pods what they have used. An agent can forge its figures, so they decide nothing."""

import asyncio
from typing import Annotated, Literal, TypeVar

import httpx
from pydantic import BaseModel, Field, ValidationError

from silq_operator.api.agent_pod import Budget, Counters, Usage
from silq_operator.api.terms import AgentBudget
from silq_operator.api.units import mebibytes
from silq_operator.controller.pod_view import PodView
from silq_operator.study.projection import seconds_of, timestamp

_SAMPLE_SECONDS = 30
_TIMEOUT = 3.0
_MAX_REPLY_BYTES = 4096
M = TypeVar("M", bound=BaseModel)
_Figure = Annotated[float, Field(ge=0, le=2**53)] | None


class Sample(BaseModel):
    """What `silq_client.usage.measure` returns."""

    cgroup_version: Literal[1, 2]
    peak_memory: _Figure
    memory_limit: _Figure
    oom_kills: _Figure
    cpu_seconds: _Figure
    throttled_seconds: _Figure
    cpu_quota: _Figure
    workspace_size: _Figure


def is_due(usage: Usage | None, pod: PodView, now: float) -> bool:
    return (
        usage is None
        or usage.container != pod.container
        or now >= seconds_of(usage.sampled_at) + _SAMPLE_SECONDS
    )


async def ask(url: str, token: str, reply: type[M]) -> M | None:
    headers, body = {"Authorization": f"Bearer {token}"}, b""
    try:
        async with (
            asyncio.timeout(_TIMEOUT),
            httpx.AsyncClient(transport=httpx.AsyncHTTPTransport(verify=False), headers=headers) as http,
            http.stream("GET", url) as response,
        ):
            async for chunk in response.aiter_raw():
                if len(body := body + chunk) > _MAX_REPLY_BYTES:
                    return None
        return reply.model_validate_json(body)
    except (httpx.HTTPError, TimeoutError, ValidationError):
        return None


def added(usage: Usage | None, new: Sample, pod: PodView, budget: AgentBudget, now: float) -> Usage:
    """Adds a sample to the totals. A new container's counters start again from zero."""
    old: Counters = usage or Counters()
    earlier = usage.earlier if usage else Counters()
    if usage is None or usage.container != pod.container:
        # An OOM kill of the whole container is missing from that container's own count.
        uncounted = bool(pod.exit and pod.exit.out_of_memory) and old.oom_kills == earlier.oom_kills
        earlier = Counters(
            cpu_seconds=old.cpu_seconds,
            throttled_seconds=old.throttled_seconds,
            oom_kills=old.oom_kills + uncounted,
        )
    enforced: dict[Budget, bool] = {
        "cpu": new.cpu_quota is not None,
        "memory": _within(new.memory_limit, budget.memory),
        "workspace": _within(new.workspace_size, budget.workspace),
    }
    return Usage(
        cpu_seconds=max(old.cpu_seconds, round(earlier.cpu_seconds + (new.cpu_seconds or 0), 1)),
        throttled_seconds=max(
            old.throttled_seconds, round(earlier.throttled_seconds + (new.throttled_seconds or 0), 1)
        ),
        oom_kills=min(max(old.oom_kills, earlier.oom_kills + int(new.oom_kills or 0)), 2**53),
        peak_memory_bytes=max(usage.peak_memory_bytes if usage else 0, int(new.peak_memory or 0)),
        unenforced=[name for name, holds in enforced.items() if not holds],
        cgroup_version=new.cgroup_version,
        sampled_at=timestamp(now),
        container=pod.container,
        earlier=earlier,
    )


def _within(limit: float | None, budget: str) -> bool:
    return limit is not None and limit <= mebibytes(budget) * 2**20

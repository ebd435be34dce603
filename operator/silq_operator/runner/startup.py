"""A resuming runner's start-up is downtime, and most of it goes on building Pydantic models."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from types import SimpleNamespace
from typing import Any

_UNUSED_SDKS = {
    "silq": ("anthropic", "openai"),
    "openai-api": ("anthropic",),
    "openai": ("anthropic",),
    "anthropic": ("openai",),
}
_NO_ROUTER = SimpleNamespace(attach=lambda: None, detach=lambda: None)
_WITHOUT_ACP = {
    "inspect_ai.agent._acp.server": SimpleNamespace(acp_server=lambda **settings: nullcontext()),
    "inspect_ai.agent._acp.event_mapping": SimpleNamespace(_AcpEventRouter=lambda session: _NO_ROUTER),
}
"""Inspect translates every event for editors that attach to a run, even with its server for them off. Loading
that protocol would be a fifth of the start-up."""


@contextmanager
def importing_inspect(model: str) -> Iterator[None]:
    modules: dict[str, Any] = sys.modules
    # Inspect imports every provider's SDK that it can find.
    modules.update(dict.fromkeys(_UNUSED_SDKS.get(model.partition("/")[0], ())))
    modules.update(_WITHOUT_ACP)
    # Next to nothing that an import makes is garbage, then or later.
    gc.set_threshold(200_000)
    gc.disable()
    yield
    gc.freeze()
    gc.enable()

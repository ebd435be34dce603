"""A resuming runner's start-up is downtime, and most of it goes on building Pydantic models."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_UNUSED_SDKS = {
    "silq": ("anthropic", "openai"),
    "openai-api": ("anthropic",),
    "openai": ("anthropic",),
    "anthropic": ("openai",),
}


@contextmanager
def importing_inspect(model: str) -> Iterator[None]:
    # Inspect imports every provider's SDK that it can find.
    for unused in _UNUSED_SDKS.get(model.partition("/")[0], ()):
        sys.modules[unused] = None  # type: ignore[assignment]
    # Next to nothing that an import makes is garbage, then or later.
    gc.set_threshold(200_000)
    gc.disable()
    yield
    gc.freeze()
    gc.enable()

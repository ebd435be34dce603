"""What the nursery's processes start with. Never imported by a test itself, since it changes the clock."""

import importlib

from tests.runner.nursery import install_clock

install_clock()
for name in (
    "httpcore2",
    "inspect_ai.agent._acp.event_mapping",
    "inspect_ai.agent._acp.server",
    "inspect_ai.agent._acp.transport_live",
    "inspect_ai.model._providers.anthropic",
    "inspect_ai.model._providers.openai",
    "numpy",
    "openai.resources.chat",
    "openai.resources.responses",
    "silq_game.engine.executable",
    "silq_game.http.protected",
    "silq_game.http.public",
    "silq_game.http.serving",
    "silq_operator.runner.attempt",
    "silq_operator.runner.registry",
):
    importlib.import_module(name)

importlib.import_module("inspect_ai._util.entrypoints").ensure_entry_points()
importlib.import_module("inspect_ai.model._model_info")._get_model_info_db()

_retry = importlib.import_module("inspect_ai.model._retry")
_retry._sleep = lambda seconds, sleep=_retry._sleep: sleep(seconds / 100)
# A skip of the clock is not an outage of the game.
importlib.import_module("silq_game.http.protected_client").ProtectedClient.__init__.__defaults__ = (None,)
importlib.import_module("silq_game.session.heartbeat").SILENCE_SECONDS = float("inf")

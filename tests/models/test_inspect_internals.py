"""What this project assumes of Inspect's private names and of its providers."""

import os
import socket
from unittest import mock

import pytest
from inspect_ai._util.registry import registry_find, registry_unqualified_name
from inspect_ai.model import ChatMessageUser
from inspect_ai.model._reasoning import effort_to_reasoning_tokens

from silq_game.errors import SilqError
from silq_operator.models import providers
from silq_operator.models.connection import Connection, open_model
from silq_operator.models.request_check import EFFORT_BUDGETS
from tests.models.examples import ANTHROPIC, RESPONSES
from tests.runner.rig import assignment_for


def test_every_provider_that_inspect_has_is_listed():
    registered = registry_find(lambda info: info.type == "modelapi")
    assert {registry_unqualified_name(each) for each in registered} | {"silq"} == set(providers.SDKS)


def test_the_sdk_of_every_tested_provider_is_installed():
    assert [providers.check_installed(f"{name}/model") for name in providers.TESTED] == [None] * 6


@pytest.mark.parametrize(
    ("model", "cause"),
    [("mistral/large", "needs the Python package mistralai"), ("opnai/gpt-5", "there is no provider opnai")],
)
def test_a_provider_that_is_missing_is_named(model, cause):
    with (
        mock.patch("importlib.metadata.entry_points", return_value=[]),
        pytest.raises(SilqError, match=cause),
    ):
        providers.check_installed(model)


def test_the_thinking_budget_of_each_effort_is_inspects():
    assert {effort: each[0] for effort, each in EFFORT_BUDGETS.items()} == {
        effort: effort_to_reasoning_tokens(effort) for effort in EFFORT_BUDGETS
    }


@pytest.mark.parametrize("model", ["deepseek/deepseek-chat", "together/some/model", "ollama/model"])
async def test_the_requests_of_other_providers_with_openais_sdk_are_seen_and_not_retried(
    drill, provider, model
):
    name, url = model.partition("/")[0].upper(), provider.environment["OPENAI_BASE_URL"]
    with mock.patch.dict(os.environ, {f"{name}_BASE_URL": url, f"{name}_API_KEY": "wrong"}):
        terms = assignment_for(drill, model)
        connection, seen = Connection(terms, open_model(terms)), []
    outcome = await connection.send([ChatMessageUser(content="Hello.")], [], seen.append)
    await connection.aclose()
    assert (outcome.result.kind, len(seen), connection.model.api.client.max_retries) == ("key", 1, 0)


@pytest.mark.parametrize("model", [RESPONSES, ANTHROPIC])
async def test_a_request_may_take_all_its_time_but_not_wait_for_a_vanished_host(drill, provider, model):
    with mock.patch.dict(os.environ, provider.environment):
        api = open_model(assignment_for(drill, model, arm={"generation": {"requestTime": "2h"}})).api
    async with api.client._client.stream("GET", f"{api.client.base_url}") as response:
        connection = response.extensions["network_stream"].get_extra_info("socket")
        assert connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT) == 60_000
        assert connection.getsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE)
    assert api.client.timeout.read > 7200
    await api.aclose()

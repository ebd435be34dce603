"""Inspect's own checks of a sandbox provider, and transfers that they leave out."""

import asyncio
import random

import pytest
from inspect_ai.util._sandbox.self_check import *  # noqa: F403

from tests.runner.conftest import ShellServer

NEED_ROOT = {"test_exec_as_user", "test_read_file_as_user", "test_write_file_as_user"}


@pytest.fixture(scope="module")
def shell_server(tmp_path_factory, bubblewrap):
    """The checks are written to share a sandbox."""
    with ShellServer(tmp_path_factory.mktemp("workspace")) as server:
        yield server


@pytest.fixture
def sandbox_env(request):
    if request.node.originalname in NEED_ROOT:
        pytest.xfail("commands run only as the agent")
    return request.getfixturevalue("sandbox")


async def test_concurrent_binary_transfers_do_not_mix(sandbox):
    async def round_trip(seed):
        data = random.Random(seed).randbytes(300_000 * seed)
        await sandbox.write_file(f"files/{seed}", data)
        return await sandbox.read_file(f"files/{seed}", text=False) == data

    assert await asyncio.gather(*map(round_trip, range(16))) == [True] * 16

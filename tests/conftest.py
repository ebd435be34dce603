"""The two engines, and a plain word at the end of a run if Sil-Q was not among them."""

import os
import signal

import pytest

from silq_game.engine.installation import open_engine, registry_directory

NOT_TESTED = "Sil-Q was NOT tested: none is registered (`silqctl engine add DIR`). Only the drill was played."


@pytest.fixture(scope="session")
def drill():
    return open_engine("drill")


@pytest.fixture(scope="session")
def silq():
    if not registry_directory().is_dir():
        pytest.skip("no Sil-Q is registered")
    return open_engine(None)


def pytest_sessionstart():
    # A background job ignores SIGINT, and so would the commands that tests interrupt with it.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if os.environ.get("REQUIRE_SILQ") == "1" and not registry_directory().is_dir():
        pytest.exit("REQUIRE_SILQ=1, but no Sil-Q is registered; run `silqctl engine add DIR`", returncode=1)


def pytest_terminal_summary(terminalreporter):
    if not registry_directory().is_dir():
        terminalreporter.write_line(NOT_TESTED, yellow=True, bold=True)

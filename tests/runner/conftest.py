import os
import shutil
import signal
import socket
import subprocess
import sys

import pytest

from silq_operator.sandbox.environment import ShellSandbox
from silq_operator.sandbox.shell import Shell
from tests.runner.mock_provider import MockProvider
from tests.runner.rig import Rig, assignment_for

TOKEN = "shell-token"


class ShellServer:
    """A real shell server on loopback, as PID 1 of its own namespace and without root's privileges."""

    def __init__(self, workspace):
        self.workspace = workspace
        # Bound but never listening, this keeps the port from other tests, across the server's restarts too.
        self._reservation = socket.socket()
        self._reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self._reservation.bind(("127.0.0.1", 0))
        self.address = f"http://127.0.0.1:{self._reservation.getsockname()[1]}"

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self.kill()
        self._reservation.close()

    def start(self):
        confine = (
            "bwrap --unshare-user --unshare-pid --as-pid-1 --die-with-parent --cap-drop ALL --ro-bind / /"
        )
        mounts = ["--proc", "/proc", "--dev", "/dev", "--bind", "/tmp", "/tmp"]
        mounts += ["--bind", self.workspace, self.workspace]
        server = [sys.executable, "-m", "silq_client.shell_server", "--listen", self.address]
        self.process = subprocess.Popen(
            [*confine.split(), *mounts, *server, "--workspace", self.workspace, "--processes", "5000"],
            env={"PATH": os.defpath, "SILQ_SHELL_TOKEN": TOKEN, "INHERITED": "yes"},
            start_new_session=True,
        )

    def kill(self):
        # The whole group: the server dies with bubblewrap only once that has finished setting up.
        os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()


@pytest.fixture
def shell_server(tmp_path, bubblewrap):
    with ShellServer(tmp_path) as server:
        yield server


@pytest.fixture
async def shell(shell_server):
    shell = Shell(shell_server.address, TOKEN, patience=20)
    yield shell
    await shell.aclose()


@pytest.fixture
def sandbox(shell):
    return ShellSandbox(shell)


@pytest.fixture(scope="session")
def bubblewrap():
    if not shutil.which("bwrap"):
        pytest.skip("bubblewrap is not installed, so the shell was not tested")


@pytest.fixture
def provider():
    with MockProvider() as provider:
        yield provider


@pytest.fixture(scope="session")
def engine(drill):
    return drill


@pytest.fixture
def session(tmp_path, engine, provider):
    """Makes the test's one session from the fields of a spec."""
    rigs = []

    def make(**spec):
        rigs.append(Rig(tmp_path, engine, assignment_for(engine, **spec), provider.environment))
        provider.check_runner = rigs[-1].check_runner
        return rigs[-1]

    yield make
    for rig in rigs:
        rig.close()

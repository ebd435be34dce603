"""The agent's shell on one machine: bubblewrap stands in for the agent's pod."""

import compileall
import os
import shlex
import shutil
import signal
import socket
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import silq_client
import silq_game
from silq_game.errors import SilqError
from silq_operator.api.units import mebibytes
from silq_operator.backends.local.children import Child, until_silent
from silq_operator.backends.local.directory import SessionDirectory
from silq_operator.backends.local.shell_supervisor import SILENCE_SECONDS, Settings
from silq_operator.study.assignment import Assignment
from silq_operator.study.pricing import is_baseline

USER_NAMESPACE_SWITCH = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
_APPARMOR_REMEDY = """
AppArmor forbids user namespaces here, as Ubuntu does since 24.04. To allow them for bubblewrap alone:
  echo 'abi <abi/4.0>, profile bwrap /usr/bin/bwrap flags=(unconfined) { userns, }' | sudo tee /etc/apparmor.d/bwrap
  sudo apparmor_parser --replace /etc/apparmor.d/bwrap"""  # noqa: E501 (a command to paste)

_CLIENT = Path(silq_client.__file__).parent
_PYTHON = Path(sys.base_prefix, "bin", f"python3.{sys.version_info.minor}")
_SYSTEM = (
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib64",
    "/etc/alternatives",
    "/etc/ld.so.cache",
    sys.base_prefix,
)
_SHARED_INSIDE, _LIBRARY_INSIDE = Path("/run/silq"), Path("/opt/silq")


def can_confine(models: Sequence[str]) -> bool:
    """Raises if it cannot and one of the models is more than a baseline script."""
    obstacle = _obstacle()
    if obstacle and (unsafe := [model for model in models if not is_baseline(model)]):
        raise SilqError(f"{unsafe[0]} needs bubblewrap 0.8 or later to confine its shell, and {obstacle}")
    return not obstacle


def _obstacle() -> str | None:
    if not shutil.which("bwrap"):
        return "it is not installed (`sudo apt-get install bubblewrap`)"
    probe = subprocess.run([*_bubblewrap(2**20, 2**20), "/bin/true"], capture_output=True, text=True)
    if not probe.returncode:
        return None
    restricted = USER_NAMESPACE_SWITCH.exists() and USER_NAMESPACE_SWITCH.read_text().strip() == "1"
    return f"it does not work here: {probe.stderr.strip()}{_APPARMOR_REMEDY if restricted else ''}"


def _bubblewrap(workspace: int, memory: int) -> list[str]:
    """Only two file systems can be written, and both have a size. Each start gets new ones."""
    return [
        *[shutil.which("bwrap") or "bwrap", "--unshare-all", "--cap-drop", "ALL", "--hostname", "agent"],
        # In a user namespace of its own, the agent could mount a tmpfs of any size.
        *["--unshare-user", "--disable-userns", "--new-session", "--die-with-parent", "--as-pid-1"],
        *[
            "--size",
            str(workspace),
            "--tmpfs",
            "/",
            "--dir",
            "/workspace",
            "--dir",
            "/tmp",
            "--proc",
            "/proc",
        ],
        *["--dev", "/dev", "--size", str(memory), "--tmpfs", "/dev/shm", "--remount-ro", "/dev"],
        *(word for path in _SYSTEM for word in ("--ro-bind-try", path, path)),
    ]


class AgentShell:
    """Makes the worker's child that runs the shell server on the bound socket `listener`."""

    def __init__(
        self,
        assignment: Assignment,
        session: SessionDirectory,
        listener: socket.socket,
        tokens: dict[str, str],
    ) -> None:
        self._assignment, self._session, self._listener, self._tokens = assignment, session, listener, tokens

    def child(self, shared: Path, hidden: Sequence[Path]) -> Child:
        """`shared` is all that the agent sees of the run: the game's public socket, the manual and `silq`."""
        for name in ("workspace", "tmp"):
            (self._session.root / name).mkdir(mode=0o700, exist_ok=True)
        confined = can_confine([self._assignment.model])
        _install_client(shared / "bin", _LIBRARY_INSIDE if confined else _CLIENT.parent)
        return self._confined(shared, hidden) if confined else self._unconfined(shared.resolve())

    def _confined(self, shared: Path, hidden: Sequence[Path]) -> Child:
        budget = self._assignment.agent
        memory, workspace = mebibytes(budget.memory) * 2**20, mebibytes(budget.workspace) * 2**20
        argv = _bubblewrap(workspace, memory)
        for path in (*hidden, Path(silq_game.__file__).parent):
            if any(map(path.is_relative_to, _SYSTEM)):
                argv += ["--tmpfs", str(path), "--remount-ro", str(path)]
        argv += ["--ro-bind", str(_CLIENT), str(_LIBRARY_INSIDE / _CLIENT.name)]
        argv += ["--ro-bind", str(shared), str(_SHARED_INSIDE)]
        settings = Settings(
            argv=argv + self._server(_LIBRARY_INSIDE, Path("/"), budget.processes),
            environment=self._environment(_LIBRARY_INSIDE, Path("/"), _SHARED_INSIDE),
            listener=self._listener.fileno(),
            socket=self._listener.getsockname(),
            session=str(self._session.root),
            peak_memory_file=str(self._session.peak_memory),
            memory=memory,
            workspace=workspace,
            processes=budget.processes,
        )
        return Child(
            [sys.executable, "-Pm", "silq_operator.backends.local.shell_supervisor"],
            os.environ | settings.as_environment(),
            self._session.output("shell"),
            [self._listener.fileno()],
            stop_signal=signal.SIGTERM,
        )

    def _unconfined(self, shared: Path) -> Child:
        """For a baseline script. It has no process limit, which would count all the user's processes."""
        return Child(
            self._server(_CLIENT.parent, self._session.root, processes=0),
            self._environment(_CLIENT.parent, self._session.root, shared),
            self._session.output("shell"),
            [self._listener.fileno()],
            wedged=lambda: until_silent(self._listener.getsockname(), SILENCE_SECONDS),
        )

    def _server(self, library: Path, root: Path, processes: int) -> list[str]:
        return [
            *_python(library, "import silq_client.shell_server.__main__"),
            *["--listen", f"fd:{self._listener.fileno()}", "--workspace", str(root / "workspace")],
            *["--processes", str(processes)],
        ]

    def _environment(self, library: Path, root: Path, shared: Path) -> dict[str, str]:
        return self._tokens | {
            "PATH": f"{shared}/bin:/usr/local/bin:/usr/bin:/bin",
            "HOME": str(root / "workspace"),
            "TMPDIR": str(root / "tmp"),
            "LANG": "C.UTF-8",
            "PYTHONPATH": str(library),  # the guide offers `silq_client` to scripts
            "SILQ_URL": f"unix:{shared}/public.sock",
            "SILQ_MANUAL": f"{shared}/manual.txt",
        }


def _python(library: Path, statement: str) -> list[str]:
    return [str(_PYTHON), "-ISc", f"import sys; sys.path.append({str(library)!r}); {statement}"]


def _install_client(directory: Path, library: Path) -> None:
    compileall.compile_dir(_CLIENT, quiet=2)  # the agent cannot, and starts `silq` thousands of times
    directory.mkdir()
    command = shlex.join(_python(library, "from silq_client.cli import main; sys.exit(main())"))
    (directory / "silq").write_text(f'#!/bin/sh\nexec {command} "$@"\n')
    (directory / "silq").chmod(0o755)
    for name in ("python", "python3"):
        (directory / name).symlink_to(_PYTHON)

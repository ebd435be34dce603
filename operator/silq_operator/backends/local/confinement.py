"""The agent's shell on one machine: bubblewrap stands in for the agent's pod."""

import compileall
import shlex
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import silq_client
import silq_game
from silq_game.errors import SilqError
from silq_operator.study.assignment import Assignment
from silq_operator.study.pricing import is_baseline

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
_BWRAP = [
    *["bwrap", "--unshare-all", "--unshare-user", "--cap-drop", "ALL", "--hostname", "agent"],
    *["--new-session", "--die-with-parent", "--as-pid-1", "--proc", "/proc", "--dev", "/dev"],
]
_SHOW_SYSTEM = [word for path in _SYSTEM for word in ("--ro-bind-try", path, path)]


def can_confine(models: Sequence[str]) -> bool:
    """Raises if it cannot and one of the models is more than a baseline script."""
    try:
        probe = subprocess.run([*_BWRAP, *_SHOW_SYSTEM, "/bin/true"], capture_output=True, text=True)
        obstacle = probe.returncode and f"it does not work here: {probe.stderr.strip()}"
    except FileNotFoundError:
        obstacle = "it is not installed"
    if obstacle and (unsafe := [model for model in models if not is_baseline(model)]):
        raise SilqError(f"{unsafe[0]} needs bubblewrap to confine its shell, and {obstacle}")
    return not obstacle


class AgentShell:
    """The command and environment of a shell server that serves the listening socket `listener`."""

    def __init__(
        self, assignment: Assignment, session: Path, shared: Path, hidden: Sequence[Path], listener: int
    ) -> None:
        """`shared` is all that the agent sees of the run: the game's public socket, and `silq`."""
        # Side by side: the agent could swap a nested one for a link, which the next start would follow.
        self._workspace, self._scratch = session / "workspace", session / "tmp"
        _install_client(shared / "bin")
        confined = can_confine([assignment.model])
        home, scratch = ("/workspace", "/tmp") if confined else (str(self._workspace), str(self._scratch))
        self.environment = {
            "PATH": f"{shared}/bin:/usr/local/bin:/usr/bin:/bin",
            "HOME": home,
            "TMPDIR": scratch,
            "LANG": "C.UTF-8",
            "PYTHONPATH": str(_CLIENT.parent),  # the guide offers `silq_client` to scripts
            "SILQ_URL": f"unix:{shared}/public.sock",
            "SILQ_MANUAL": f"{shared}/manual.txt",
        }
        # Outside a user namespace the limit would count all the user's other processes too.
        processes = assignment.agent.processes if confined else 0
        self.argv = [
            *(self._bubblewrap(shared, [*hidden, Path(silq_game.__file__).parent]) if confined else []),
            *_python("import silq_client.shell_server.__main__"),
            *["--listen", f"fd:{listener}", "--workspace", home, "--processes", str(processes)],
        ]

    def prepare(self) -> None:
        """Before each start, since the agent may have locked itself out."""
        for directory in (self._workspace, self._scratch):
            directory.mkdir(exist_ok=True)
            directory.chmod(0o700)

    def _bubblewrap(self, shared: Path, hidden: Sequence[Path]) -> list[str]:
        exposed = [path for path in hidden if any(map(path.is_relative_to, _SYSTEM))]
        return [
            *_BWRAP,
            *["--bind", str(self._workspace), "/workspace", "--bind", str(self._scratch), "/tmp"],
            *_SHOW_SYSTEM,
            *(word for path in exposed for word in ("--tmpfs", str(path))),
            *(word for path in (_CLIENT, shared) for word in ("--ro-bind", str(path), str(path))),
        ]


def _python(statement: str) -> list[str]:
    return [str(_PYTHON), "-ISc", f"import sys; sys.path.append({str(_CLIENT.parent)!r}); {statement}"]


def _install_client(directory: Path) -> None:
    compileall.compile_dir(_CLIENT, quiet=2)  # the agent cannot, and starts `silq` thousands of times
    directory.mkdir()
    command = shlex.join(_python("from silq_client.cli import main; sys.exit(main())"))
    (directory / "silq").write_text(f'#!/bin/sh\nexec {command} "$@"\n')
    (directory / "silq").chmod(0o755)
    for name in ("python", "python3"):
        (directory / name).symlink_to(_PYTHON)

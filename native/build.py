"""The wheel's build hook: compiles the adapter and the drill into the `silq_game` package."""

import platform
import re
import sys
from pathlib import Path
from runpy import run_path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

OUTPUT = "gameservice/silq_game/engine/bin"


class NativeBuild(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if platform.libc_ver()[0] != "glibc":
            sys.exit("silq-operator needs Linux with glibc: its adapter is preloaded into the game.")
        root = Path(self.root)
        binaries = run_path(str(root / "native/compile.py"))["compile_all"](root / OUTPUT)
        build_data["artifacts"] += [f"/{path.relative_to(root)}" for path in binaries]
        build_data["pure_python"] = False
        # They use no Python API and no library but glibc, so only its version and the processor matter.
        build_data["tag"] = f"py3-none-manylinux_2_{max(map(_glibc_needed, binaries))}_{platform.machine()}"


def _glibc_needed(binary: Path) -> int:
    """The minor number of the newest symbol version that the loader will ask for."""
    return max(map(int, re.findall(rb"\0GLIBC_2\.(\d+)", binary.read_bytes())))

"""The wheel's build hook: compiles the adapter and the drill into the `silq_game` package."""

import sysconfig
from pathlib import Path
from runpy import run_path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

OUTPUT = "gameservice/silq_game/engine/bin"


class NativeBuild(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        run_path(str(root / "native/compile.py"))["compile_all"](root / OUTPUT)
        build_data["artifacts"].append(f"/{OUTPUT}/")
        build_data["pure_python"] = False
        # The binaries use no Python API, so one wheel serves every Python version.
        build_data["tag"] = f"py3-none-{sysconfig.get_platform().replace('-', '_')}"

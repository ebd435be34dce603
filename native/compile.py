"""How the native parts are compiled, for the package's build and for tests that add sanitizers."""

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

NATIVE = Path(__file__).parent
# Fortified headers define `open` inline, which the adapter must define itself.
COMMON = ["-std=gnu11", "-Wall", "-Wextra", "-U_FORTIFY_SOURCE", f"-ffile-prefix-map={NATIVE}=."]
ADAPTER = [
    "-O2",
    "-shared",
    "-fPIC",
    "-fvisibility=hidden",
    "-fno-builtin-exit",
    "-static-libgcc",
    "-Wl,-z,now",
]
# The service finds the drill's structures in its debug information, and its prompts by call stack.
DRILL = ["-O0", "-g", "-fPIE", "-pie"]


def compile_part(part: str, output: Path, flags: Sequence[str]) -> None:
    output.parent.mkdir(parents=True, exist_ok=True)
    sources = sorted(str(path.relative_to(NATIVE)) for path in (NATIVE / part).glob("*.c"))
    partial = output.with_name(f"{output.name}.{os.getpid()}")
    compiler = shlex.split(os.environ.get("CC", "") or "cc")
    if not shutil.which(compiler[0]):
        sys.exit(
            f"silq-operator needs a C compiler, and there is no `{compiler[0]}`. "
            "Install one (`apt-get install gcc libc6-dev`), or name it in CC."
        )
    subprocess.run([*compiler, *COMMON, *flags, *sources, "-o", partial], cwd=NATIVE, check=True)
    partial.replace(output)  # a running game keeps the file that it mapped


def compile_all(output: Path) -> list[Path]:
    compile_part("adapter", adapter := output / "adapter.so", ADAPTER)
    compile_part("drill", drill := output / "drill", DRILL)
    return [adapter, drill]

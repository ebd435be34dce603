"""Reads this container's usage and limits from its cgroup. A missing figure is None."""

import contextlib
import os
from pathlib import Path

_UNLIMITED = 2**62
"""cgroup v1 says "no limit" with -1 or with a number above this."""


def measure(root: Path = Path("/sys/fs/cgroup"), workspace: str = ".") -> dict[str, float | None]:
    def number(path: str, key: str | None = None, unit: float = 1) -> float | None:
        with contextlib.suppress(OSError, ValueError):
            words = (root / path).read_text().split()
            value = int(words[words.index(key) + 1 if key else 0])
            return value * unit if 0 <= value < _UNLIMITED else None
        return None

    figures: dict[str, float | None]
    if (root / "cgroup.controllers").exists():
        figures = {
            "cgroup_version": 2,
            "peak_memory": number("memory.peak") or number("memory.current"),  # no peak before Linux 5.19
            "memory_limit": number("memory.max"),
            "oom_kills": number("memory.events", "oom_kill"),
            "cpu_seconds": number("cpu.stat", "usage_usec", 1e-6),
            "throttled_seconds": number("cpu.stat", "throttled_usec", 1e-6),
            "cpu_quota": number("cpu.max"),
        }
    else:
        figures = {
            "cgroup_version": 1,
            "peak_memory": number("memory/memory.max_usage_in_bytes"),
            "memory_limit": number("memory/memory.limit_in_bytes"),
            "oom_kills": number("memory/memory.oom_control", "oom_kill"),
            "cpu_seconds": number("cpuacct/cpuacct.usage", unit=1e-9),
            "throttled_seconds": number("cpu/cpu.stat", "throttled_time", 1e-9),
            "cpu_quota": number("cpu/cpu.cfs_quota_us"),
        }
    disk = os.statvfs(workspace)
    return figures | {"workspace_size": disk.f_blocks * disk.f_frsize}

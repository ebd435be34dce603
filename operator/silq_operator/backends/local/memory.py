"""Measures what a sandbox holds, from its own /proc. An unprivileged user has no cgroup that could."""

import os
import re
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

LOW_MEMORY_SHARE = 0.1
"""With less than this share of its memory available, the machine is in danger."""

_FIGURE = re.compile(rb"^(\w+):\s+(\d+)( kB)?$", re.M)
_DESCRIPTORS_SEARCHED = 256


class Held(NamedTuple):
    memory: int
    threads: int
    files: int


class SandboxMeter:
    def __init__(self, root: int, memory_limit: int) -> None:
        """`root` is a descriptor of the sandbox's root directory, in which no command has run yet."""
        self._root, self._limit = root, memory_limit
        self._proc = Path(f"/proc/self/fd/{os.open('proc', os.O_PATH, dir_fd=root)}")
        self._shared_memory = os.open("dev/shm", os.O_PATH, dir_fd=root)

    def measure(self) -> Held:
        processes = {each: _figures(each / "status") for each in self._proc.glob("[0-9]*")}
        memory_files = {inode: size for each in processes for inode, size in _memory_files(each).items()}
        in_files = _used_bytes(self._shared_memory) + sum(memory_files.values())
        memory = in_files + sum(each.get("VmRSS", 0) + each.get("VmSwap", 0) for each in processes.values())
        if memory > self._limit:
            # That sum counts a shared page once for each process. This one is exact, but slow to read.
            memory = in_files + sum(_own_share(*each) for each in processes.items())
        threads = sum(each.get("Threads", 0) for each in processes.values())
        files = sum(
            disk.f_files - disk.f_ffree for disk in map(os.statvfs, (self._root, self._shared_memory))
        )
        return Held(memory, threads, files)


def _own_share(process: Path, status: dict[str, int]) -> int:
    if pages := _figures(process / "smaps_rollup"):
        return pages["Pss"] + pages["SwapPss"]
    return status.get("VmRSS", 0) + status.get("VmSwap", 0)


def _memory_files(process: Path) -> dict[int, int]:
    """The size of each memfd that a process has open, by inode. These are not part of its own size."""
    sizes = {}
    with suppress(OSError), os.scandir(process / "fd") as descriptors:
        for each in islice(descriptors, _DESCRIPTORS_SEARCHED):
            if os.readlink(each).startswith("/memfd:"):
                sizes[each.stat().st_ino] = each.stat().st_blocks * 512
    return sizes


class MachineMeter:
    """Notices memory that belongs to no process, such as System V segments and socket buffers."""

    def __init__(self, meminfo: Path = Path("/proc/meminfo")) -> None:
        self._meminfo = meminfo
        self._at_start = _unowned(_figures(meminfo))

    def endangered_by(self, growth: int) -> bool:
        """Whether memory is nearly gone, and more than `growth` bytes of it went that way since the start."""
        now = _figures(self._meminfo)
        low = now["MemAvailable"] < LOW_MEMORY_SHARE * now["MemTotal"]
        return low and _unowned(now) - self._at_start > growth


def _unowned(meminfo: dict[str, int]) -> int:
    return meminfo["Shmem"] + meminfo["SUnreclaim"] + meminfo["PageTables"]


def _used_bytes(directory: int) -> int:
    disk = os.statvfs(directory)
    return (disk.f_blocks - disk.f_bfree) * disk.f_frsize


def _figures(path: Path) -> dict[str, int]:
    """The numbers in a file of /proc, with sizes in bytes. Empty if its process is gone or hidden."""
    try:
        found = _FIGURE.findall(path.read_bytes())
    except OSError:
        return {}
    return {name.decode(): int(number) * (1024 if unit else 1) for name, number, unit in found}

"""Copies the agent's files between the sandbox, where they are in memory, and the session's directory.

The agent may change its files during a copy, and this code can read files that the agent must not see.
So every name is opened relative to its directory, and no link is followed.
"""

import errno
import os
import shutil
import stat
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import accumulate

FOLDERS = ("workspace", "tmp")
BYTES_PER_FILE = 16 * 1024
"""A workspace may have one file or directory for each 16 KiB of its size, as ext4 allows by default."""
MAX_DEPTH = 64
RESERVED_BYTES = 256 * 2**20
RESERVED_FILES = 4096
"""A copy leaves this much of the disk free for the evidence."""

_BLOCK_BYTES = 2**20
_PAGE_BYTES = 4096
_Path = tuple[str, ...]
_Listing = dict[_Path, os.stat_result]


@dataclass(frozen=True)
class Workspace:
    """`sandbox` and `session` are descriptors of the two directories that hold the FOLDERS."""

    sandbox: int
    session: int
    size: int

    @property
    def max_files(self) -> int:
        return self.size // BYTES_PER_FILE

    def restore(self) -> None:
        _Copy(self._select(self.session), saving=False, trust_times=False).run(self.session, self.sandbox)

    def save(self, *, final: bool) -> None:
        """The final save compares contents, since a file can change and keep its size and time."""
        _Copy(self._select(self.sandbox), saving=True, trust_times=not final).run(self.sandbox, self.session)

    def _select(self, root: int) -> _Listing:
        """Chooses what fits. Sparse files and hard links could otherwise make a copy of any size."""
        found = dict(_walk(root, ()))
        oldest_first = sorted(found, key=lambda path: (len(path), found[path].st_mtime_ns))
        smallest_first = sorted(oldest_first[: self.max_files], key=lambda path: _pages(found[path]))
        totals = accumulate(_pages(found[path]) * _PAGE_BYTES for path in smallest_first)
        return {
            path: found[path]
            for path, total in zip(smallest_first, totals, strict=True)
            if total <= self.size
        }


def _pages(status: os.stat_result) -> int:
    return -(-status.st_size // _PAGE_BYTES) if stat.S_ISREG(status.st_mode) else 0


def _walk(directory: int, path: _Path) -> Iterator[tuple[_Path, os.stat_result]]:
    own = os.fstat(directory)
    _grant(directory, stat.S_IRUSR | stat.S_IXUSR)
    for name in os.listdir(directory) if path else FOLDERS:
        with suppress(FileNotFoundError):
            status = os.lstat(name, dir_fd=directory)
            if stat.S_ISDIR(status.st_mode) and status.st_dev == own.st_dev and len(path) < MAX_DEPTH:
                yield (*path, name), status
                with _opened(directory, name, stat.S_IFDIR) as child:
                    yield from _walk(child, (*path, name))
            elif path and stat.S_IFMT(status.st_mode) in (stat.S_IFREG, stat.S_IFLNK):
                yield (*path, name), status


@contextmanager
def _closing(descriptor: int) -> Iterator[int]:
    try:
        yield descriptor
    finally:
        os.close(descriptor)


@contextmanager
def _opened(directory: int, name: str, kind: int) -> Iterator[int]:
    """Opens a file or directory for reading. Raises FileNotFoundError if it is now of another kind."""
    with _closing(os.open(name, os.O_PATH | os.O_NOFOLLOW, dir_fd=directory)) as handle:
        if stat.S_IFMT(os.fstat(handle).st_mode) != kind:
            raise FileNotFoundError(name)
        _grant(handle, stat.S_IRUSR)
        with _closing(os.open(f"/proc/self/fd/{handle}", os.O_RDONLY | os.O_NONBLOCK)) as descriptor:
            yield descriptor


def _grant(descriptor: int, permissions: int) -> None:
    """Gives the owner back permissions that the agent took away."""
    if (mode := stat.S_IMODE(os.fstat(descriptor).st_mode)) & permissions != permissions:
        os.chmod(f"/proc/self/fd/{descriptor}", mode | permissions)


class _Copy:
    """Makes a target directory match a listing of the source. What cannot be copied is left out."""

    def __init__(self, listing: _Listing, *, saving: bool, trust_times: bool) -> None:
        self._saving, self._trust_times = saving, trust_times
        self._entries: dict[_Path, dict[str, os.stat_result]] = defaultdict(dict)
        for path, status in listing.items():
            self._entries[path[:-1]][path[-1]] = status

    def run(self, source: int, target: int, path: _Path = ()) -> None:
        entries = self._entries[path]
        _grant(target, stat.S_IRWXU)
        if self._saving and path:
            _remove_others(target, entries)
        for name, status in entries.items():
            with suppress(OSError):
                self._copy_entry(source, target, (*path, name), status)

    def _copy_entry(self, source: int, target: int, path: _Path, status: os.stat_result) -> None:
        name, kind = path[-1], stat.S_IFMT(status.st_mode)
        try:
            old = os.lstat(name, dir_fd=target)
        except FileNotFoundError:
            old = None
            self._check_room(target)
        # Without set-user-ID bits, which would take effect outside the sandbox.
        mode = status.st_mode & 0o777 | (
            stat.S_IRWXU if kind == stat.S_IFDIR else stat.S_IRUSR | stat.S_IWUSR
        )
        if kind == stat.S_IFLNK:
            os.symlink(os.readlink(name, dir_fd=source), name, dir_fd=target)
        elif kind == stat.S_IFDIR:
            if not old:
                os.mkdir(name, mode, dir_fd=target)
            with _opened(source, name, kind) as inner_source, _opened(target, name, kind) as inner_target:
                self.run(inner_source, inner_target, path)
        elif not (self._trust_times and old and _stamp(old) == _stamp(status)):
            flags = os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW
            with (
                _opened(source, name, kind) as original,
                _closing(os.open(name, flags, mode, dir_fd=target)) as copy,
            ):
                self._copy_contents(original, copy, status.st_size)
                os.chmod(copy, mode)
                os.utime(copy, ns=(status.st_atime_ns, status.st_mtime_ns))

    def _copy_contents(self, original: int, copy: int, size: int) -> None:
        """Writes only the blocks that differ, because the largest files are logs that grow all session."""
        if (old_size := os.fstat(copy).st_size) > size:
            os.ftruncate(copy, size)
        for offset in range(0, size, _BLOCK_BYTES):
            block = os.pread(original, min(_BLOCK_BYTES, size - offset), offset)
            if block != os.pread(copy, len(block), offset):
                if offset + len(block) > old_size:
                    self._check_room(copy)
                os.pwrite(copy, block, offset)

    def _check_room(self, target: int) -> None:
        disk = os.statvfs(target)
        few_files = disk.f_files and disk.f_favail < RESERVED_FILES  # btrfs has no such limit, and reports 0
        if self._saving and (disk.f_bavail * disk.f_frsize < RESERVED_BYTES or few_files):
            raise OSError(errno.ENOSPC, "the rest of the disk is kept for the evidence")


def _stamp(status: os.stat_result) -> tuple[int, int]:
    return status.st_size, status.st_mtime_ns


def _remove_others(directory: int, entries: dict[str, os.stat_result]) -> None:
    """Links are always removed, and then made again."""
    for name in os.listdir(directory):
        kind = stat.S_IFMT(os.lstat(name, dir_fd=directory).st_mode)
        if name in entries and stat.S_IFMT(entries[name].st_mode) == kind != stat.S_IFLNK:
            continue
        if kind == stat.S_IFDIR:
            shutil.rmtree(name, ignore_errors=True, dir_fd=directory)
        else:
            os.unlink(name, dir_fd=directory)

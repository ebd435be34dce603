"""A file in memory, which can be written even when the disk is full."""

import ctypes
import os

_CLOSE_ON_EXEC = 1
_libc = ctypes.CDLL(None, use_errno=True)


def memory_file(name: str) -> int:
    """`os.memfd_create`, which conda's builds of Python lack."""
    descriptor: int = _libc.memfd_create(name.encode(), _CLOSE_ON_EXEC)
    if descriptor < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return descriptor

"""Runs a module as a forked process, spared seconds of imports, on a clock that the test can move."""

import importlib
import mmap
import multiprocessing
import os
import runpy
import struct
import sys
import tempfile
import time

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(["tests.runner.preloaded"])
_skipped = {"time": bytes(8), "monotonic": bytes(8)}


def install_clock():
    """Before any import that could keep a reference to the real one."""

    def moved(real):
        return lambda: real() + struct.unpack("d", _skipped[real.__name__])[0]

    time.time, time.monotonic = moved(time.time), moved(time.monotonic)


class Clock:
    def __init__(self, path):
        self.path, self._skipped = path, 0.0
        path.write_bytes(bytes(8))

    def skip(self, seconds):
        self._skipped += seconds
        with self.path.open("r+b") as file:
            file.write(struct.pack("d", self._skipped))


class Forked:
    def __init__(self, argv, environment, clock, errors, prelude=""):
        self._process = _CONTEXT.Process(target=_run, args=(argv, environment, clock.path, errors, prelude))
        self._process.start()
        self.pid, self.kill, self.errors = self._process.pid, self._process.kill, errors

    @property
    def ended(self):
        return not self._process.is_alive()

    def wait(self):
        self._process.join()
        return self._process.exitcode


def _run(argv, environment, clock, errors, prelude):
    importlib.import_module("tests.runner.preloaded")
    with clock.open("rb") as file:
        _skipped["time"] = mmap.mmap(file.fileno(), 8, prot=mmap.PROT_READ)
    if argv[0] == "silq_operator.runner":  # in the game, that would time out a request under way
        _skipped["monotonic"] = _skipped["time"]
    os.dup2(os.open(errors, os.O_WRONLY | os.O_CREAT), 2)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv, tempfile.tempdir = argv, None
    exec(prelude)
    runpy.run_module(argv[0], run_name="__main__")

"""A user's directory outside the checkout, with the wheel installed in its `.venv`."""

import json
import os
import signal
import subprocess
from contextlib import contextmanager

import pexpect


class Desk:
    def __init__(self, root):
        self.root = root
        self.environment = {
            "PATH": f"{root}/.venv/bin:{os.defpath}",
            "HOME": str(root),
            "LANG": "C.UTF-8",
        }

    def run(self, command, status=0, **settings):
        process = subprocess.run(
            ["bash", "-ec", command],
            cwd=self.root,
            env=self.environment | settings,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert process.returncode == status, f"{command}\n{process.stdout}"
        return process.stdout

    @contextmanager
    def serving(self, command):
        """Yields its output, and ends it as Ctrl-C would."""
        argv = ["bash", "-c", f"exec {command}"]
        with subprocess.Popen(
            argv, cwd=self.root, env=self.environment, stdout=subprocess.PIPE, text=True
        ) as process:
            try:
                yield process.stdout
            finally:
                process.send_signal(signal.SIGINT)

    def play(self, command):
        """Presses Enter until the dungeon, and leaves."""
        environment = self.environment | {"TERM": "xterm"}
        with pexpect.spawn(
            "bash", ["-c", command], cwd=self.root, env=environment, dimensions=(30, 100), timeout=60
        ) as terminal:
            for key in "\r" * 8 + "\x03":
                terminal.expect("Ctrl-C leaves")
                terminal.send(key)
            terminal.expect("The journal is in")
            terminal.expect(pexpect.EOF)

    def sessions(self, directory):
        return json.loads((self.root / directory / "report.json").read_text())["sessions"]

"""A state directory: its files, and the lock that gives it one owner."""

import fcntl
import hashlib
import os
from pathlib import Path

from silq_game.durable import write_atomically
from silq_game.errors import JournalError, StateError

JOURNAL = "journal.jsonl"
SEED = "seed"
TOKEN = "token"
HEARTBEAT = "heartbeat"


def read_secret(directory: Path) -> bytes:
    try:
        return bytes.fromhex((directory / SEED).read_text())
    except (FileNotFoundError, ValueError):
        raise JournalError(f"{directory / SEED} is missing or damaged, so no game can be replayed") from None


class StateDirectory:
    """Owns a state directory until closed."""

    def __init__(self, directory: Path) -> None:
        directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.directory = directory
        self.journal = directory / JOURNAL
        self._descriptor = os.open(directory, os.O_RDONLY)
        try:
            fcntl.flock(self._descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            os.close(self._descriptor)
            raise StateError(f"another game service is using {directory}") from None

    def keep(self, name: str, content: bytes) -> None:
        """Writes a file that only this user can read, atomically and durably."""
        write_atomically(self.directory / name, content, 0o600)

    def set_aside_tail(self, offset: int) -> None:
        """Moves an unterminated last line out of the journal, keeping its bytes."""
        with self.journal.open("r+b") as stream:
            stream.seek(offset)
            if tail := stream.read():
                self.keep(f"torn-{offset}-{hashlib.sha256(tail).hexdigest()[:8]}", tail)
                stream.truncate(offset)
            os.fsync(stream.fileno())  # the last owner may have died between a write and its sync

    def last_heartbeat(self) -> float:
        path = self.directory / HEARTBEAT
        return path.stat().st_mtime if path.exists() else 0

    def beat(self, now: float) -> None:
        """A time stamp needs no free space, so this works on a full disk."""
        path = self.directory / HEARTBEAT
        if not path.exists():
            path.touch()
        os.utime(path, (now, now))

    def close(self) -> None:
        os.close(self._descriptor)

"""What the client keeps in the workspace: the last request, the frame last shown, and every reply."""

import os
import zlib
from collections.abc import Iterator

_BLOCK_BYTES = 1 << 16


class History:
    def __init__(self, token: str, home: str) -> None:
        # One home can serve several sessions, and a frame number means nothing in another.
        session = f"{zlib.crc32(token.encode()):08x}"
        self.directory = os.path.join(home, ".silq", session)
        self.replies = os.path.join(self.directory, "replies.jsonl")

    def load(self, name: str) -> bytes:
        """Empty if nothing is saved."""
        try:
            with open(os.path.join(self.directory, name), "rb") as stream:
                return stream.read()
        except OSError:
            return b""

    def save(self, name: str, content: bytes) -> None:
        os.makedirs(self.directory, exist_ok=True)
        path = os.path.join(self.directory, name)
        with open(f"{path}.{os.getpid()}", "wb") as stream:
            stream.write(content)
        os.replace(stream.name, path)

    def forget(self, name: str) -> None:
        path = os.path.join(self.directory, name)
        if os.path.exists(path):
            os.remove(path)

    def archive(self, reply: bytes) -> None:
        os.makedirs(self.directory, exist_ok=True)
        with open(self.replies, "ab") as stream:
            stream.write(reply + b"\n")

    def newest_first(self) -> Iterator[bytes]:
        """Reads from the end, since a long session's archive is hundreds of megabytes."""
        if not os.path.exists(self.replies):
            return
        with open(self.replies, "rb") as stream:
            end, partial = stream.seek(0, os.SEEK_END), b""
            while end:
                start = stream.seek(max(0, end - _BLOCK_BYTES))
                partial, *lines = (stream.read(end - start) + partial).split(b"\n")
                yield from filter(None, reversed(lines))
                end = start
            if partial:
                yield partial
